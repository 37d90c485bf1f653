package main

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/stormvane/stormvane/internal/api"
)

func TestDescriptionIsThatOfTheCode(t *testing.T) {
	content, err := generate("../..")
	require.NoError(t, err)
	require.JSONEq(t, string(content), string(api.OpenAPI), "run `go generate ./internal/api`")
}
