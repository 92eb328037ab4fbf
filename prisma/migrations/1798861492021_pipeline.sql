-- AlterTable
ALTER TABLE "subscription" ADD COLUMN     "filtered_by" JSONB NOT NULL DEFAULT '{}',
ALTER COLUMN "settings" SET DATA TYPE JSON;

-- CreateTable
CREATE TABLE "script" (
    "id" SERIAL NOT NULL,
    "name" TEXT NOT NULL,
    "description" TEXT NOT NULL DEFAULT '',
    "version" INTEGER NOT NULL,

    CONSTRAINT "script_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "script_version" (
    "script_id" INTEGER NOT NULL,
    "version" INTEGER NOT NULL,
    "source" TEXT NOT NULL,
    "note" TEXT NOT NULL,
    "saved_by" TEXT NOT NULL,
    "saved_at" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,

    CONSTRAINT "script_version_pkey" PRIMARY KEY ("script_id","version")
);

-- CreateIndex
CREATE UNIQUE INDEX "script_name_key" ON "script"("name");

-- AddForeignKey
ALTER TABLE "script_version" ADD CONSTRAINT "script_version_script_id_fkey" FOREIGN KEY ("script_id") REFERENCES "script"("id") ON DELETE CASCADE ON UPDATE CASCADE;
