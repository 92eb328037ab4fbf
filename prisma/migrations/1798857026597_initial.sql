-- CreateEnum
CREATE TYPE "kbart_status" AS ENUM ('checking', 'held', 'refused', 'published');

-- CreateTable
CREATE TABLE "auth_user" (
    "id" TEXT NOT NULL,
    "name" TEXT NOT NULL,
    "email" TEXT NOT NULL,
    "email_verified" BOOLEAN NOT NULL DEFAULT false,
    "image" TEXT,
    "created_at" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,
    "updated_at" TIMESTAMPTZ(3) NOT NULL,

    CONSTRAINT "auth_user_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "auth_session" (
    "id" TEXT NOT NULL,
    "token" TEXT NOT NULL,
    "user_id" TEXT NOT NULL,
    "expires_at" TIMESTAMPTZ(3) NOT NULL,
    "ip_address" TEXT,
    "user_agent" TEXT,
    "created_at" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,
    "updated_at" TIMESTAMPTZ(3) NOT NULL,

    CONSTRAINT "auth_session_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "auth_account" (
    "id" TEXT NOT NULL,
    "account_id" TEXT NOT NULL,
    "provider_id" TEXT NOT NULL,
    "user_id" TEXT NOT NULL,
    "access_token" TEXT,
    "refresh_token" TEXT,
    "id_token" TEXT,
    "access_token_expires_at" TIMESTAMPTZ(3),
    "refresh_token_expires_at" TIMESTAMPTZ(3),
    "scope" TEXT,
    "password" TEXT,
    "created_at" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,
    "updated_at" TIMESTAMPTZ(3) NOT NULL,

    CONSTRAINT "auth_account_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "auth_verification" (
    "id" TEXT NOT NULL,
    "identifier" TEXT NOT NULL,
    "value" TEXT NOT NULL,
    "expires_at" TIMESTAMPTZ(3) NOT NULL,
    "created_at" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,
    "updated_at" TIMESTAMPTZ(3) NOT NULL,

    CONSTRAINT "auth_verification_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "auth_rate_limit" (
    "id" TEXT NOT NULL,
    "key" TEXT NOT NULL,
    "count" INTEGER NOT NULL,
    "last_request" BIGINT NOT NULL,

    CONSTRAINT "auth_rate_limit_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "api_key" (
    "id" SERIAL NOT NULL,
    "name" TEXT NOT NULL,
    "hash" TEXT NOT NULL,
    "prefix" TEXT NOT NULL,
    "created_at" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,
    "last_used_at" TIMESTAMPTZ(3),
    "revoked_at" TIMESTAMPTZ(3),

    CONSTRAINT "api_key_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "consumer_group" (
    "id" SERIAL NOT NULL,
    "name" TEXT NOT NULL,
    "description" TEXT NOT NULL DEFAULT '',
    "created_at" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,

    CONSTRAINT "consumer_group_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "subscription" (
    "id" SERIAL NOT NULL,
    "group_id" INTEGER NOT NULL,
    "topic_id" INTEGER NOT NULL,
    "settings" JSONB NOT NULL,
    "sealed_sink" TEXT NOT NULL,
    "running" BOOLEAN NOT NULL DEFAULT false,
    "revision" INTEGER NOT NULL DEFAULT 0,
    "epoch" BIGINT NOT NULL DEFAULT 0,
    "lease_until" TIMESTAMPTZ(3),
    "due_at" TIMESTAMPTZ(3),
    "next_send_at" TIMESTAMPTZ(3),
    "down_since" TIMESTAMPTZ(3),
    "failure_streak" INTEGER NOT NULL DEFAULT 0,
    "last_failure" JSONB,
    "inflow" DOUBLE PRECISION NOT NULL DEFAULT 0,
    "delivered" BIGINT NOT NULL DEFAULT 0,
    "filtered" BIGINT NOT NULL DEFAULT 0,
    "skipped" BIGINT NOT NULL DEFAULT 0,
    "failures" BIGINT NOT NULL DEFAULT 0,
    "carried" BIGINT NOT NULL DEFAULT 0,
    "created_at" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,

    CONSTRAINT "subscription_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "cursor" (
    "subscription_id" INTEGER NOT NULL,
    "queue" INTEGER NOT NULL,
    "start_offset" BIGINT NOT NULL,
    "next_offset" BIGINT NOT NULL,
    "unfinished" BIGINT[] DEFAULT ARRAY[]::BIGINT[],
    "rate" DOUBLE PRECISION NOT NULL DEFAULT 0,

    CONSTRAINT "cursor_pkey" PRIMARY KEY ("subscription_id","queue")
);

-- CreateTable
CREATE TABLE "retry" (
    "subscription_id" INTEGER NOT NULL,
    "queue" INTEGER NOT NULL,
    "offset" BIGINT NOT NULL,
    "lane" TEXT,
    "due_at" TIMESTAMPTZ(3) NOT NULL,
    "sends" INTEGER NOT NULL DEFAULT 0,
    "errors" INTEGER NOT NULL DEFAULT 0,
    "deferrals" INTEGER NOT NULL DEFAULT 0,
    "attempts" JSONB NOT NULL DEFAULT '[]',
    "message" BYTEA,
    "message_time" TIMESTAMPTZ(3),
    "adopted" BOOLEAN NOT NULL DEFAULT true,

    CONSTRAINT "retry_pkey" PRIMARY KEY ("subscription_id","queue","offset")
);

-- CreateTable
CREATE TABLE "parked" (
    "subscription_id" INTEGER NOT NULL,
    "lane" TEXT NOT NULL,
    "queue" INTEGER NOT NULL,
    "first_offset" BIGINT NOT NULL,
    "count" INTEGER NOT NULL,
    "offsets" BIGINT[],

    CONSTRAINT "parked_pkey" PRIMARY KEY ("subscription_id","lane","first_offset")
);

-- CreateTable
CREATE TABLE "dead_letter" (
    "id" BIGSERIAL NOT NULL,
    "subscription_id" INTEGER NOT NULL,
    "queue" INTEGER NOT NULL,
    "offset" BIGINT NOT NULL,
    "key" TEXT,
    "lane" TEXT,
    "holds_lane" BOOLEAN NOT NULL,
    "cause" TEXT NOT NULL,
    "attempts" JSONB NOT NULL,
    "message" BYTEA NOT NULL,
    "message_time" TIMESTAMPTZ(3) NOT NULL,
    "died_at" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,

    CONSTRAINT "dead_letter_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "sample" (
    "time" TIMESTAMPTZ(3) NOT NULL,
    "published" BIGINT NOT NULL,
    "delivered" BIGINT NOT NULL,
    "failures" BIGINT NOT NULL,
    "lag" BIGINT NOT NULL,

    CONSTRAINT "sample_pkey" PRIMARY KEY ("time")
);

-- CreateTable
CREATE TABLE "kbart_upload" (
    "id" UUID NOT NULL,
    "file_id" UUID NOT NULL,
    "file_name" TEXT NOT NULL,
    "provider" TEXT NOT NULL,
    "zone" TEXT NOT NULL,
    "package" TEXT NOT NULL,
    "date" TEXT NOT NULL,
    "force" BOOLEAN NOT NULL,
    "topic" TEXT NOT NULL,
    "status" "kbart_status" NOT NULL DEFAULT 'checking',
    "reason" TEXT,
    "rows_read" INTEGER NOT NULL DEFAULT 0,
    "rows_published" INTEGER NOT NULL DEFAULT 0,
    "rows_rejected" INTEGER NOT NULL DEFAULT 0,
    "faults" JSONB NOT NULL DEFAULT '[]',
    "progress" DOUBLE PRECISION NOT NULL DEFAULT 0,
    "epoch" INTEGER NOT NULL DEFAULT 0,
    "lease_until" TIMESTAMPTZ(3),
    "uploaded_by" TEXT NOT NULL,
    "created_at" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,
    "finished_at" TIMESTAMPTZ(3),

    CONSTRAINT "kbart_upload_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "topic" (
    "id" SERIAL NOT NULL,
    "name" TEXT NOT NULL,
    "description" TEXT NOT NULL DEFAULT '',
    "queues" INTEGER NOT NULL,
    "created_at" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,

    CONSTRAINT "topic_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "queue_head" (
    "topic_id" INTEGER NOT NULL,
    "queue" INTEGER NOT NULL,
    "first_offset" BIGINT NOT NULL DEFAULT 0,
    "next_offset" BIGINT NOT NULL DEFAULT 0,
    "bytes" BIGINT NOT NULL DEFAULT 0,
    "last_time" TIMESTAMPTZ(3),

    CONSTRAINT "queue_head_pkey" PRIMARY KEY ("topic_id","queue")
);

-- CreateTable
CREATE TABLE "batch" (
    "id" BIGSERIAL NOT NULL,
    "topic_id" INTEGER NOT NULL,
    "queue" INTEGER NOT NULL,
    "end_offset" BIGINT,
    "count" INTEGER NOT NULL,
    "time" TIMESTAMPTZ(3) NOT NULL,
    "stage" UUID,
    "data" BYTEA NOT NULL,

    CONSTRAINT "batch_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "idempotency_key" (
    "topic_id" INTEGER NOT NULL,
    "key" TEXT NOT NULL,
    "fingerprint" TEXT NOT NULL,
    "receipt" JSONB,
    "created_at" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,

    CONSTRAINT "idempotency_key_pkey" PRIMARY KEY ("topic_id","key")
);

-- CreateTable
CREATE TABLE "installation" (
    "id" INTEGER NOT NULL DEFAULT 1,
    "redis_prefix" TEXT NOT NULL,
    "key_fingerprint" TEXT NOT NULL,

    CONSTRAINT "installation_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "stored_file" (
    "id" UUID NOT NULL,
    "size" BIGINT NOT NULL DEFAULT 0,
    "sha256" TEXT,
    "created_at" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,

    CONSTRAINT "stored_file_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "file_chunk" (
    "file_id" UUID NOT NULL,
    "position" INTEGER NOT NULL,
    "data" BYTEA NOT NULL,

    CONSTRAINT "file_chunk_pkey" PRIMARY KEY ("file_id","position")
);

-- CreateIndex
CREATE UNIQUE INDEX "auth_user_email_key" ON "auth_user"("email");

-- CreateIndex
CREATE UNIQUE INDEX "auth_session_token_key" ON "auth_session"("token");

-- CreateIndex
CREATE INDEX "auth_session_user_id_idx" ON "auth_session"("user_id");

-- CreateIndex
CREATE INDEX "auth_account_user_id_idx" ON "auth_account"("user_id");

-- CreateIndex
CREATE INDEX "auth_verification_identifier_idx" ON "auth_verification"("identifier");

-- CreateIndex
CREATE UNIQUE INDEX "auth_rate_limit_key_key" ON "auth_rate_limit"("key");

-- CreateIndex
CREATE UNIQUE INDEX "api_key_hash_key" ON "api_key"("hash");

-- CreateIndex
CREATE UNIQUE INDEX "consumer_group_name_key" ON "consumer_group"("name");

-- CreateIndex
CREATE INDEX "subscription_topic_id_idx" ON "subscription"("topic_id");

-- CreateIndex
CREATE UNIQUE INDEX "subscription_group_id_topic_id_key" ON "subscription"("group_id", "topic_id");

-- CreateIndex
CREATE INDEX "dead_letter_subscription_id_cause_idx" ON "dead_letter"("subscription_id", "cause");

-- CreateIndex
CREATE UNIQUE INDEX "dead_letter_subscription_id_queue_offset_key" ON "dead_letter"("subscription_id", "queue", "offset");

-- CreateIndex
CREATE UNIQUE INDEX "kbart_upload_file_id_key" ON "kbart_upload"("file_id");

-- CreateIndex
CREATE INDEX "kbart_upload_status_idx" ON "kbart_upload"("status");

-- CreateIndex
CREATE INDEX "kbart_upload_created_at_idx" ON "kbart_upload"("created_at");

-- CreateIndex
CREATE UNIQUE INDEX "topic_name_key" ON "topic"("name");

-- CreateIndex
CREATE INDEX "batch_topic_id_queue_time_end_offset_idx" ON "batch"("topic_id", "queue", "time", "end_offset");

-- CreateIndex
CREATE UNIQUE INDEX "batch_topic_id_queue_end_offset_key" ON "batch"("topic_id", "queue", "end_offset");

-- CreateIndex
CREATE INDEX "idempotency_key_created_at_idx" ON "idempotency_key"("created_at");

-- AddForeignKey
ALTER TABLE "auth_session" ADD CONSTRAINT "auth_session_user_id_fkey" FOREIGN KEY ("user_id") REFERENCES "auth_user"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "auth_account" ADD CONSTRAINT "auth_account_user_id_fkey" FOREIGN KEY ("user_id") REFERENCES "auth_user"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "subscription" ADD CONSTRAINT "subscription_group_id_fkey" FOREIGN KEY ("group_id") REFERENCES "consumer_group"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "subscription" ADD CONSTRAINT "subscription_topic_id_fkey" FOREIGN KEY ("topic_id") REFERENCES "topic"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "cursor" ADD CONSTRAINT "cursor_subscription_id_fkey" FOREIGN KEY ("subscription_id") REFERENCES "subscription"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "retry" ADD CONSTRAINT "retry_subscription_id_fkey" FOREIGN KEY ("subscription_id") REFERENCES "subscription"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "parked" ADD CONSTRAINT "parked_subscription_id_fkey" FOREIGN KEY ("subscription_id") REFERENCES "subscription"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "dead_letter" ADD CONSTRAINT "dead_letter_subscription_id_fkey" FOREIGN KEY ("subscription_id") REFERENCES "subscription"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "kbart_upload" ADD CONSTRAINT "kbart_upload_file_id_fkey" FOREIGN KEY ("file_id") REFERENCES "stored_file"("id") ON DELETE RESTRICT ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "queue_head" ADD CONSTRAINT "queue_head_topic_id_fkey" FOREIGN KEY ("topic_id") REFERENCES "topic"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "batch" ADD CONSTRAINT "batch_topic_id_queue_fkey" FOREIGN KEY ("topic_id", "queue") REFERENCES "queue_head"("topic_id", "queue") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "idempotency_key" ADD CONSTRAINT "idempotency_key_topic_id_fkey" FOREIGN KEY ("topic_id") REFERENCES "topic"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "file_chunk" ADD CONSTRAINT "file_chunk_file_id_fkey" FOREIGN KEY ("file_id") REFERENCES "stored_file"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- What Prisma's schema cannot say.

-- Where record `index` lies in a batch (see lib/log/batch-format.ts), counting bytes from 0.
CREATE FUNCTION batch_record(data bytea, index int) RETURNS TABLE (start int, size int)
LANGUAGE sql IMMUTABLE AS $$
  SELECT (bounds >> 32)::int, ((bounds & 4294967295) - (bounds >> 32))::int
  FROM (SELECT ('x' || encode(substring(data FROM 6 + 4 * index FOR 8), 'hex'))::bit(64)::bigint AS bounds OFFSET 0) b
$$;

CREATE FUNCTION iso(moment timestamptz) RETURNS text
LANGUAGE sql STABLE AS $$ SELECT to_char(moment AT TIME ZONE 'UTC', 'YYYY-MM-DD"T"HH24:MI:SS.MS"Z"') $$;

-- Uncompressed, so that one message can be cut from a batch without reading the rest.
ALTER TABLE batch ALTER COLUMN data SET STORAGE EXTERNAL;
ALTER TABLE file_chunk ALTER COLUMN data SET STORAGE EXTERNAL;

CREATE INDEX batch_stage_idx ON batch (stage) WHERE stage IS NOT NULL;

-- Receivers drop repeats by message id, so two installations should not hand out the same ids.
SELECT setval('topic_id_seq', (1e8 + random() * 9e8)::int);
