-- DropForeignKey
ALTER TABLE "batch" DROP CONSTRAINT "batch_topic_id_queue_fkey";

-- DropForeignKey
ALTER TABLE "idempotency_key" DROP CONSTRAINT "idempotency_key_topic_id_fkey";

-- AlterTable
ALTER TABLE "topic" ADD COLUMN     "delayed" BOOLEAN NOT NULL DEFAULT false,
ADD COLUMN     "rate_limit" INTEGER,
ADD COLUMN     "retention_hours" DOUBLE PRECISION DEFAULT 168;

-- CreateTable
CREATE TABLE "delayed_message" (
    "id" BIGSERIAL NOT NULL,
    "topic_id" INTEGER NOT NULL,
    "due_at" TIMESTAMPTZ(3) NOT NULL,
    "occurrence" INTEGER NOT NULL DEFAULT 0,
    "repeat" JSONB,
    "key" TEXT,
    "message" BYTEA NOT NULL,

    CONSTRAINT "delayed_message_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "allowance" (
    "topic_id" INTEGER NOT NULL,
    "messages" DOUBLE PRECISION NOT NULL,
    "counted_at" TIMESTAMPTZ(6) NOT NULL,

    CONSTRAINT "allowance_pkey" PRIMARY KEY ("topic_id")
);

-- CreateTable
CREATE TABLE "deleted_topic" (
    "id" INTEGER NOT NULL,

    CONSTRAINT "deleted_topic_pkey" PRIMARY KEY ("id")
);

-- CreateIndex
CREATE INDEX "delayed_message_topic_id_due_at_id_idx" ON "delayed_message"("topic_id", "due_at", "id");
