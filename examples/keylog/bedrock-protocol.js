// Key log for PrismarineJS bedrock-protocol. See docs/capture.md.
const fs = require('fs')

function logKey (connection, path = process.env.BEDROCK_KEYLOGFILE) {
  connection.once('join', () => {
    const key = connection.secretKeyBytes // unset if the server never encrypts
    if (path && key) fs.appendFileSync(path, key.toString('hex') + '\n', { mode: 0o600 })
  })
}

module.exports = { logKey }
