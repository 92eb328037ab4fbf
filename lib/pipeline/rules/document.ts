// The SDK may import this folder alone, and rules cannot be run without a document.
export * from '@/lib/pipeline/document'
