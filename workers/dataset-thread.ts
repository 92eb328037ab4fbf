import { applyRun } from '@/lib/sources/datasets/runs/apply-run'
import { serveTasks } from './file-threads'

serveTasks(4, applyRun)
