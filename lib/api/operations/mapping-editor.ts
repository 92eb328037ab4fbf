export const mappingEditorOperations = [] as const
