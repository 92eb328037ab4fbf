-- CreateTable
CREATE UNLOGGED TABLE "pull_offer" (
    "id" TEXT NOT NULL,
    "place" BIGSERIAL NOT NULL,
    "subscription_id" INTEGER NOT NULL,
    "epoch" BIGINT NOT NULL,
    "count" INTEGER NOT NULL,
    "taken" INTEGER NOT NULL DEFAULT 0,
    "expired" INTEGER NOT NULL DEFAULT 0,
    "data" BYTEA NOT NULL,
    "bounds" INTEGER[],

    CONSTRAINT "pull_offer_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE UNLOGGED TABLE "pull_answer" (
    "id" BIGSERIAL NOT NULL,
    "offer_id" TEXT NOT NULL,
    "verdicts" JSON NOT NULL,

    CONSTRAINT "pull_answer_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE UNLOGGED TABLE "pull_pace" (
    "subscription_id" INTEGER NOT NULL,
    "max_tps" DOUBLE PRECISION NOT NULL,
    "next_at" DOUBLE PRECISION NOT NULL DEFAULT 0,

    CONSTRAINT "pull_pace_pkey" PRIMARY KEY ("subscription_id")
);

-- CreateTable
CREATE TABLE "pull_consumer" (
    "subscription_id" INTEGER NOT NULL,
    "name" TEXT NOT NULL,
    "address" TEXT NOT NULL,
    "actor" TEXT NOT NULL,
    "received" BIGINT NOT NULL DEFAULT 0,
    "first_seen_at" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,
    "last_seen_at" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,

    CONSTRAINT "pull_consumer_pkey" PRIMARY KEY ("subscription_id","name")
);

-- CreateIndex
CREATE INDEX "pull_offer_subscription_id_place_idx" ON "pull_offer"("subscription_id", "place");

-- CreateIndex
CREATE INDEX "pull_answer_offer_id_idx" ON "pull_answer"("offer_id");

-- AddForeignKey
ALTER TABLE "pull_answer" ADD CONSTRAINT "pull_answer_offer_id_fkey" FOREIGN KEY ("offer_id") REFERENCES "pull_offer"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- Uncompressed, so that a pull reads only its own slice.
ALTER TABLE "pull_offer" ALTER COLUMN "data" SET STORAGE EXTERNAL, ALTER COLUMN "bounds" SET STORAGE EXTERNAL;
