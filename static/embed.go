// Package static embeds what browsers load: the JavaScript client, the bell,
// the demo and the console.
package static

import "embed"

// Files holds the modules at its top, and each page in a folder.
//
//go:embed *.js demo console
var Files embed.FS
