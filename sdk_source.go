// Package stormvane holds the source of the plugin SDK. The module is not published, so `stormvane plugin new` hands authors a copy.
package stormvane

import "embed"

// SDKSource is the packages that a plugin imports, with the files that make them a module.
//
//go:embed go.mod go.sum LICENSE scheduler plugins/plugin.proto plugins/sdk plugins/conformance plugins/internal/protocol plugins/internal/wire
var SDKSource embed.FS
