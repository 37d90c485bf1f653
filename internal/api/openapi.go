package api

import _ "embed" // For the description.

// OpenAPI describes every route. `go generate ./internal/api` remakes it from the types here and the table in specgen.
//
//go:generate go run ./internal/specgen
//go:embed openapi.json
var OpenAPI []byte
