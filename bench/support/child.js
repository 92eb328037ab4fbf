const [moduleUrl, name, argument] = process.argv.slice(2)
process.on('disconnect', () => process.exit())
const module = await import(moduleUrl)
process.send({ result: await module[name](JSON.parse(argument)) })
