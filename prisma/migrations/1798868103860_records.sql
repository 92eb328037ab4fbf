-- CreateEnum
CREATE TYPE "record_load_state" AS ENUM ('open', 'committed', 'abandoned');

-- CreateTable
CREATE TABLE "record_set" (
    "dataset_id" INTEGER NOT NULL,
    "publisher" TEXT NOT NULL,
    "fields" TEXT[] DEFAULT ARRAY[]::TEXT[],
    "current" INTEGER NOT NULL DEFAULT 0,
    "gone" INTEGER NOT NULL DEFAULT 0,

    CONSTRAINT "record_set_pkey" PRIMARY KEY ("dataset_id")
);

-- CreateTable
CREATE TABLE "record_load" (
    "id" SERIAL NOT NULL,
    "dataset_id" INTEGER NOT NULL,
    "run_id" UUID NOT NULL,
    "file_name" TEXT NOT NULL,
    "state" "record_load_state" NOT NULL DEFAULT 'open',
    "created_at" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,

    CONSTRAINT "record_load_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "dataset_record" (
    "load_id" INTEGER NOT NULL,
    "position" INTEGER NOT NULL,
    "id" UUID NOT NULL,
    "instance_id" INTEGER NOT NULL,
    "digest" TEXT NOT NULL,
    "earlier" TEXT,
    "sheet" TEXT NOT NULL,
    "row" INTEGER NOT NULL,
    "gone" BOOLEAN NOT NULL DEFAULT false,
    "reference" UUID,
    "parents" UUID[],
    "children" UUID[],
    "data" TEXT NOT NULL,

    CONSTRAINT "dataset_record_pkey" PRIMARY KEY ("load_id","position")
);

-- CreateTable
CREATE TABLE "record_finding" (
    "load_id" INTEGER NOT NULL,
    "position" INTEGER NOT NULL,
    "kind" TEXT NOT NULL,
    "data" TEXT NOT NULL,

    CONSTRAINT "record_finding_pkey" PRIMARY KEY ("load_id","position")
);

-- CreateTable
CREATE TABLE "partner" (
    "id" UUID NOT NULL,
    "name" TEXT,
    "ico" TEXT,
    "dic" TEXT,

    CONSTRAINT "partner_pkey" PRIMARY KEY ("id")
);

-- CreateIndex
CREATE INDEX "record_set_publisher_idx" ON "record_set"("publisher");

-- CreateIndex
CREATE INDEX "record_load_dataset_id_idx" ON "record_load"("dataset_id");

-- CreateIndex
CREATE INDEX "record_load_run_id_idx" ON "record_load"("run_id");

-- CreateIndex
CREATE INDEX "dataset_record_id_idx" ON "dataset_record"("id");

-- CreateIndex
CREATE INDEX "partner_name_idx" ON "partner"("name");

-- CreateIndex
CREATE INDEX "partner_ico_idx" ON "partner"("ico");

-- CreateIndex
CREATE INDEX "partner_dic_idx" ON "partner"("dic");

CREATE INDEX dataset_record_reference_idx ON dataset_record (reference) WHERE reference IS NOT NULL;
CREATE INDEX dataset_record_parents_idx ON dataset_record USING gin (parents) WHERE parents IS NOT NULL;
CREATE INDEX dataset_record_children_idx ON dataset_record USING gin (children) WHERE children IS NOT NULL;
