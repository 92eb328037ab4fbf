-- CreateTable
CREATE TABLE "demo" (
    "id" INTEGER NOT NULL DEFAULT 1,
    "prefix" TEXT NOT NULL,
    "ready" BOOLEAN NOT NULL DEFAULT false,
    "simulator_port" INTEGER NOT NULL,
    "endpoint_port" INTEGER NOT NULL,
    "sealed_key" TEXT NOT NULL,
    "made" JSONB NOT NULL DEFAULT '[]',

    CONSTRAINT "demo_pkey" PRIMARY KEY ("id")
);
