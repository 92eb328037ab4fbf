-- CreateTable
CREATE TABLE "dataset" (
    "id" SERIAL NOT NULL,
    "name" TEXT,
    "description" TEXT NOT NULL,
    "publisher" TEXT NOT NULL,
    "record_type" TEXT,
    "periodicity" TEXT NOT NULL,
    "active" BOOLEAN NOT NULL,
    "topic" TEXT NOT NULL,
    "time_limit_minutes" DOUBLE PRECISION NOT NULL,
    "handler_type" TEXT NOT NULL,
    "handler" TEXT NOT NULL,
    "mapping" JSON,
    "kbart" JSON,
    "discover_at" TIMESTAMPTZ(3),
    "asked_by" TEXT,
    "discovered_at" TIMESTAMPTZ(3),
    "discovery_error" TEXT,
    "failures" INTEGER NOT NULL DEFAULT 0,
    "found" INTEGER NOT NULL DEFAULT 0,
    "revision" INTEGER NOT NULL DEFAULT 0,
    "epoch" INTEGER NOT NULL DEFAULT 0,
    "lease_until" TIMESTAMPTZ(3),
    "created_at" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,

    CONSTRAINT "dataset_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "dataset_instance" (
    "id" SERIAL NOT NULL,
    "dataset_id" INTEGER NOT NULL,
    "name" TEXT NOT NULL,
    "description" TEXT NOT NULL,
    "url" TEXT,
    "file_id" UUID,
    "access" TEXT,
    "mapping" JSON,
    "kbart" JSON,
    "periodicity" TEXT NOT NULL,
    "expires" DATE,
    "incremental" BOOLEAN NOT NULL DEFAULT false,
    "found_key" TEXT,
    "found_at" TEXT,
    "found_stamp" TEXT,
    "due_at" TIMESTAMPTZ(3),
    "processed_at" TIMESTAMPTZ(3),
    "memory" JSON,
    "failures" INTEGER NOT NULL DEFAULT 0,
    "last_run_id" UUID,
    "leaving" BOOLEAN NOT NULL DEFAULT false,
    "created_at" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,

    CONSTRAINT "dataset_instance_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "dataset_run" (
    "id" UUID NOT NULL,
    "serial" BIGSERIAL NOT NULL,
    "dataset_id" INTEGER NOT NULL,
    "instance_id" INTEGER,
    "instance_name" TEXT,
    "kind" TEXT NOT NULL,
    "status" TEXT NOT NULL DEFAULT 'queued',
    "asked_by" TEXT,
    "force" BOOLEAN NOT NULL DEFAULT false,
    "attempts" INTEGER NOT NULL DEFAULT 0,
    "phase" TEXT,
    "progress" DOUBLE PRECISION NOT NULL DEFAULT 0,
    "reason" TEXT,
    "url" TEXT,
    "file_name" TEXT,
    "file_size" BIGINT,
    "counts" JSON,
    "warnings" JSON,
    "topic" TEXT,
    "published" INTEGER NOT NULL DEFAULT 0,
    "ranges" JSON,
    "upload_id" UUID,
    "created_at" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,
    "started_at" TIMESTAMPTZ(3),
    "finished_at" TIMESTAMPTZ(3),

    CONSTRAINT "dataset_run_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "dataset_file" (
    "id" UUID NOT NULL,
    "name" TEXT NOT NULL,
    "keep_until" TIMESTAMPTZ(3) NOT NULL,

    CONSTRAINT "dataset_file_pkey" PRIMARY KEY ("id")
);

-- CreateIndex
CREATE UNIQUE INDEX "dataset_name_key" ON "dataset"("name");

-- CreateIndex
CREATE INDEX "dataset_discover_at_idx" ON "dataset"("discover_at");

-- CreateIndex
CREATE INDEX "dataset_asked_by_idx" ON "dataset"("asked_by");

-- CreateIndex
CREATE INDEX "dataset_instance_due_at_idx" ON "dataset_instance"("due_at");

-- CreateIndex
CREATE INDEX "dataset_instance_file_id_idx" ON "dataset_instance"("file_id");

-- CreateIndex
CREATE UNIQUE INDEX "dataset_instance_dataset_id_name_key" ON "dataset_instance"("dataset_id", "name");

-- CreateIndex
CREATE INDEX "dataset_run_dataset_id_serial_idx" ON "dataset_run"("dataset_id", "serial");

-- CreateIndex
CREATE INDEX "dataset_run_instance_id_idx" ON "dataset_run"("instance_id");

-- CreateIndex
CREATE INDEX "dataset_run_status_idx" ON "dataset_run"("status");

-- AddForeignKey
ALTER TABLE "dataset_instance" ADD CONSTRAINT "dataset_instance_dataset_id_fkey" FOREIGN KEY ("dataset_id") REFERENCES "dataset"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "dataset_instance" ADD CONSTRAINT "dataset_instance_file_id_fkey" FOREIGN KEY ("file_id") REFERENCES "dataset_file"("id") ON DELETE RESTRICT ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "dataset_run" ADD CONSTRAINT "dataset_run_dataset_id_fkey" FOREIGN KEY ("dataset_id") REFERENCES "dataset"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "dataset_run" ADD CONSTRAINT "dataset_run_instance_id_fkey" FOREIGN KEY ("instance_id") REFERENCES "dataset_instance"("id") ON DELETE SET NULL ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "dataset_file" ADD CONSTRAINT "dataset_file_id_fkey" FOREIGN KEY ("id") REFERENCES "stored_file"("id") ON DELETE CASCADE ON UPDATE CASCADE;
