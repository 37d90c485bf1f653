package version

import (
	"os"
	"reflect"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// The linker ignores -X for a variable that is not there, so a move of this package would go unnoticed.
func TestBuildStampsThisVariable(t *testing.T) {
	type here struct{}
	makefile, err := os.ReadFile("../../../Makefile")
	require.NoError(t, err)
	assert.Contains(t, string(makefile), "-X "+reflect.TypeFor[here]().PkgPath()+".Version=")
	assert.NotEmpty(t, Version)
}
