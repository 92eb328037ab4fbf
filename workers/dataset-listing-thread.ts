import { parentPort, workerData } from 'node:worker_threads'
import { runListing } from '@/lib/sources/datasets/handlers/run-listing'

parentPort?.postMessage(await runListing(workerData))
