-- AlterTable
ALTER TABLE "cursor" ADD COLUMN     "known_from" BIGINT;

-- AlterTable
ALTER TABLE "kbart_upload" ADD COLUMN     "placed" JSONB NOT NULL DEFAULT '[]';

-- DropTable
DROP TABLE "sample";

-- CreateTable
CREATE TABLE "alert" (
    "id" SERIAL NOT NULL,
    "open_key" TEXT,
    "kind" TEXT NOT NULL,
    "subject" TEXT NOT NULL,
    "group_name" TEXT,
    "title" TEXT NOT NULL,
    "detail" TEXT NOT NULL,
    "path" TEXT NOT NULL,
    "began_at" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,
    "fired_at" TIMESTAMPTZ(3),
    "resolved_at" TIMESTAMPTZ(3),

    CONSTRAINT "alert_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "alert_channel" (
    "id" SERIAL NOT NULL,
    "name" TEXT NOT NULL,
    "description" TEXT NOT NULL,
    "enabled" BOOLEAN NOT NULL,
    "groups" TEXT[],
    "sources" BOOLEAN NOT NULL,
    "sealed_target" TEXT NOT NULL,
    "lease_until" TIMESTAMPTZ(3),
    "retry_at" TIMESTAMPTZ(3),
    "failures" INTEGER NOT NULL DEFAULT 0,
    "last_error" TEXT,
    "last_sent_at" TIMESTAMPTZ(3),

    CONSTRAINT "alert_channel_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "alert_notice" (
    "id" BIGSERIAL NOT NULL,
    "alert_id" INTEGER NOT NULL,
    "channel_id" INTEGER NOT NULL,
    "event" TEXT NOT NULL,
    "sent_at" TIMESTAMPTZ(3),

    CONSTRAINT "alert_notice_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "alert_settings" (
    "id" INTEGER NOT NULL DEFAULT 1,
    "settings" JSONB NOT NULL,

    CONSTRAINT "alert_settings_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "alert_thresholds" (
    "group_id" INTEGER NOT NULL,
    "settings" JSONB NOT NULL,

    CONSTRAINT "alert_thresholds_pkey" PRIMARY KEY ("group_id")
);

-- CreateTable
CREATE TABLE "mark" (
    "subscription_id" INTEGER NOT NULL,
    "queue" INTEGER NOT NULL,
    "first_offset" BIGINT NOT NULL,
    "outcome" TEXT NOT NULL,
    "cause" TEXT NOT NULL,
    "bits" BIT(4096) NOT NULL,

    CONSTRAINT "mark_pkey" PRIMARY KEY ("subscription_id","queue","first_offset","outcome","cause")
);

-- CreateTable
CREATE TABLE "totals" (
    "id" INTEGER NOT NULL DEFAULT 1,
    "time" TIMESTAMPTZ(3) NOT NULL,
    "published" BIGINT NOT NULL,
    "delivered" BIGINT NOT NULL,
    "failures" BIGINT NOT NULL,

    CONSTRAINT "totals_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "traffic" (
    "step" INTEGER NOT NULL,
    "time" TIMESTAMPTZ(3) NOT NULL,
    "seconds" DOUBLE PRECISION NOT NULL,
    "published" BIGINT NOT NULL,
    "delivered" BIGINT NOT NULL,
    "failures" BIGINT NOT NULL,
    "lag" BIGINT NOT NULL,

    CONSTRAINT "traffic_pkey" PRIMARY KEY ("step","time")
);

-- CreateTable
CREATE TABLE "process" (
    "id" UUID NOT NULL,
    "role" TEXT NOT NULL,
    "host" TEXT NOT NULL,
    "pid" INTEGER NOT NULL,
    "address" TEXT,
    "started_at" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,
    "seen_at" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,
    "stopped_at" TIMESTAMPTZ(3),
    "memory_bytes" BIGINT NOT NULL,
    "cpu" DOUBLE PRECISION NOT NULL,
    "duties" JSONB NOT NULL,

    CONSTRAINT "process_pkey" PRIMARY KEY ("id")
);

-- CreateIndex
CREATE UNIQUE INDEX "alert_open_key_key" ON "alert"("open_key");

-- CreateIndex
CREATE INDEX "alert_resolved_at_idx" ON "alert"("resolved_at");

-- CreateIndex
CREATE UNIQUE INDEX "alert_channel_name_key" ON "alert_channel"("name");

-- CreateIndex
CREATE INDEX "alert_notice_channel_id_sent_at_idx" ON "alert_notice"("channel_id", "sent_at");

-- CreateIndex
CREATE UNIQUE INDEX "alert_notice_alert_id_channel_id_event_key" ON "alert_notice"("alert_id", "channel_id", "event");

-- AddForeignKey
ALTER TABLE "alert_notice" ADD CONSTRAINT "alert_notice_alert_id_fkey" FOREIGN KEY ("alert_id") REFERENCES "alert"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "alert_notice" ADD CONSTRAINT "alert_notice_channel_id_fkey" FOREIGN KEY ("channel_id") REFERENCES "alert_channel"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "alert_thresholds" ADD CONSTRAINT "alert_thresholds_group_id_fkey" FOREIGN KEY ("group_id") REFERENCES "consumer_group"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "mark" ADD CONSTRAINT "mark_subscription_id_fkey" FOREIGN KEY ("subscription_id") REFERENCES "subscription"("id") ON DELETE CASCADE ON UPDATE CASCADE;
