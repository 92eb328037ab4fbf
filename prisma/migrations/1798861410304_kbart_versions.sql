-- CreateEnum
CREATE TYPE "kbart_kind" AS ENUM ('version', 'repeat', 'again');

-- DropForeignKey
ALTER TABLE "kbart_upload" DROP CONSTRAINT "kbart_upload_file_id_fkey";

-- AlterTable
ALTER TABLE "kbart_upload" DROP COLUMN "faults",
ADD COLUMN     "accepted" TEXT[] DEFAULT ARRAY[]::TEXT[],
ADD COLUMN     "added" INTEGER NOT NULL DEFAULT 0,
ADD COLUMN     "bypass" BOOLEAN NOT NULL DEFAULT false,
ADD COLUMN     "changed" INTEGER NOT NULL DEFAULT 0,
ADD COLUMN     "columns" TEXT[] DEFAULT ARRAY[]::TEXT[],
ADD COLUMN     "copy_of" UUID,
ADD COLUMN     "date_order" TEXT,
ADD COLUMN     "encoding" TEXT,
ADD COLUMN     "error_topic" TEXT NOT NULL,
ADD COLUMN     "faults_sent" BOOLEAN NOT NULL DEFAULT false,
ADD COLUMN     "fingerprint" TEXT,
ADD COLUMN     "holds" TEXT[] DEFAULT ARRAY[]::TEXT[],
ADD COLUMN     "is_current" BOOLEAN NOT NULL DEFAULT false,
ADD COLUMN     "kept_epoch" INTEGER NOT NULL DEFAULT 0,
ADD COLUMN     "kind" "kbart_kind" NOT NULL DEFAULT 'version',
ADD COLUMN     "name_pattern" TEXT NOT NULL DEFAULT '',
ADD COLUMN     "package_id" TEXT NOT NULL,
ADD COLUMN     "previous_id" UUID,
ADD COLUMN     "profile" TEXT NOT NULL DEFAULT 'standard',
ADD COLUMN     "released_by" TEXT,
ADD COLUMN     "removed" INTEGER NOT NULL DEFAULT 0,
ADD COLUMN     "report" JSONB,
ADD COLUMN     "sheet" TEXT,
ADD COLUMN     "titles" INTEGER NOT NULL DEFAULT 0,
ADD COLUMN     "withdrawn_by" TEXT,
ALTER COLUMN "file_id" DROP NOT NULL,
ALTER COLUMN "finished_at" SET DATA TYPE TIMESTAMPTZ(6);

-- CreateTable
CREATE TABLE "kbart_block" (
    "upload_id" UUID NOT NULL,
    "epoch" INTEGER NOT NULL,
    "kind" TEXT NOT NULL,
    "start" INTEGER NOT NULL,
    "count" INTEGER NOT NULL,
    "data" TEXT NOT NULL,
    "keys" TEXT NOT NULL,

    CONSTRAINT "kbart_block_pkey" PRIMARY KEY ("upload_id","epoch","kind","start")
);

-- CreateIndex
CREATE INDEX "kbart_upload_package_id_idx" ON "kbart_upload"("package_id");

-- CreateIndex
CREATE INDEX "kbart_upload_name_pattern_idx" ON "kbart_upload"("name_pattern");

-- AddForeignKey
ALTER TABLE "kbart_upload" ADD CONSTRAINT "kbart_upload_file_id_fkey" FOREIGN KEY ("file_id") REFERENCES "stored_file"("id") ON DELETE SET NULL ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "kbart_block" ADD CONSTRAINT "kbart_block_upload_id_fkey" FOREIGN KEY ("upload_id") REFERENCES "kbart_upload"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- Uncompressed: PostgreSQL's compression would take longer than reading the file does.
ALTER TABLE kbart_block ALTER COLUMN data SET STORAGE EXTERNAL, ALTER COLUMN keys SET STORAGE EXTERNAL;
