-- CreateTable
CREATE TABLE "kafka_source" (
    "id" SERIAL NOT NULL,
    "name" TEXT NOT NULL,
    "sealed" TEXT NOT NULL,
    "paused" BOOLEAN NOT NULL DEFAULT false,
    "epoch" INTEGER NOT NULL DEFAULT 0,
    "busy_until" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,
    "cluster" TEXT,
    "start_at" TEXT NOT NULL,
    "failures" INTEGER NOT NULL DEFAULT 0,
    "last_error" TEXT,
    "appended" BIGINT NOT NULL DEFAULT 0,
    "echoes" BIGINT NOT NULL DEFAULT 0,
    "missed" BIGINT NOT NULL DEFAULT 0,
    "missed_at" TIMESTAMPTZ(3),
    "appended_at" TIMESTAMPTZ(3),
    "ranges" JSON NOT NULL DEFAULT '[]',
    "created_at" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,

    CONSTRAINT "kafka_source_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "kafka_partition" (
    "source_id" INTEGER NOT NULL,
    "partition" INTEGER NOT NULL,
    "next_offset" BIGINT NOT NULL,
    "end_offset" BIGINT NOT NULL,
    "fault" TEXT,

    CONSTRAINT "kafka_partition_pkey" PRIMARY KEY ("source_id","partition")
);

-- CreateIndex
CREATE UNIQUE INDEX "kafka_source_name_key" ON "kafka_source"("name");

-- AddForeignKey
ALTER TABLE "kafka_partition" ADD CONSTRAINT "kafka_partition_source_id_fkey" FOREIGN KEY ("source_id") REFERENCES "kafka_source"("id") ON DELETE CASCADE ON UPDATE CASCADE;
