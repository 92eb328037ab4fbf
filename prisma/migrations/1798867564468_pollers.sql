-- CreateTable
CREATE TABLE "poller" (
    "id" SERIAL NOT NULL,
    "name" TEXT NOT NULL,
    "topic" TEXT NOT NULL,
    "sealed_settings" TEXT NOT NULL,
    "revision" INTEGER NOT NULL DEFAULT 1,
    "status" TEXT NOT NULL DEFAULT 'active',
    "position" JSONB NOT NULL DEFAULT '{}',
    "errors" INTEGER NOT NULL DEFAULT 0,
    "last_error" JSONB,
    "held" BOOLEAN NOT NULL DEFAULT false,
    "asked" BOOLEAN NOT NULL DEFAULT false,
    "items" BIGINT NOT NULL DEFAULT 0,
    "epoch" BIGINT NOT NULL DEFAULT 0,
    "lease_until" TIMESTAMPTZ(3),
    "next_poll_at" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,
    "last_poll_at" TIMESTAMPTZ(3),
    "last_item_at" TIMESTAMPTZ(3),

    CONSTRAINT "poller_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "poll" (
    "poller_id" INTEGER NOT NULL,
    "number" BIGINT NOT NULL,
    "topic" TEXT NOT NULL,
    "started_at" TIMESTAMPTZ(3) NOT NULL,
    "ended_at" TIMESTAMPTZ(3) NOT NULL,
    "pages" INTEGER NOT NULL,
    "items" INTEGER NOT NULL,
    "repeats" INTEGER NOT NULL,
    "cursor_before" TEXT NOT NULL,
    "cursor_after" TEXT NOT NULL,
    "ranges" JSONB NOT NULL,
    "cause" TEXT,
    "answer" TEXT,

    CONSTRAINT "poll_pkey" PRIMARY KEY ("poller_id","number")
);

-- CreateTable
CREATE TABLE "polled_item" (
    "poller_id" INTEGER NOT NULL,
    "fingerprint" UUID NOT NULL,
    "mark" DECIMAL(65,30) NOT NULL,

    CONSTRAINT "polled_item_pkey" PRIMARY KEY ("poller_id","fingerprint")
);

-- CreateTable
CREATE TABLE "poller_defaults" (
    "id" INTEGER NOT NULL DEFAULT 1,
    "delay_ms" INTEGER NOT NULL,

    CONSTRAINT "poller_defaults_pkey" PRIMARY KEY ("id")
);

-- CreateIndex
CREATE UNIQUE INDEX "poller_name_key" ON "poller"("name");

-- AddForeignKey
ALTER TABLE "poll" ADD CONSTRAINT "poll_poller_id_fkey" FOREIGN KEY ("poller_id") REFERENCES "poller"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "polled_item" ADD CONSTRAINT "polled_item_poller_id_fkey" FOREIGN KEY ("poller_id") REFERENCES "poller"("id") ON DELETE CASCADE ON UPDATE CASCADE;
