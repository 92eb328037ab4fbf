-- CreateTable
CREATE TABLE "refresh_token" (
    "id" TEXT NOT NULL,
    "sealed" TEXT NOT NULL,
    "generation" INTEGER NOT NULL DEFAULT 0,
    "rotated_at" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,
    "leased_until" TIMESTAMPTZ(3),

    CONSTRAINT "refresh_token_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "dosis_upload" (
    "subscription_id" INTEGER NOT NULL,
    "dossier" TEXT NOT NULL,
    "queue" INTEGER NOT NULL,
    "offset" BIGINT NOT NULL,
    "upload_id" UUID NOT NULL,
    "uploaded_at" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,

    CONSTRAINT "dosis_upload_pkey" PRIMARY KEY ("subscription_id","dossier","queue","offset")
);

-- CreateIndex
CREATE INDEX "dosis_upload_uploaded_at_idx" ON "dosis_upload"("uploaded_at");
