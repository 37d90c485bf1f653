package table

import (
	"bytes"
	"encoding/csv"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestNoCellIsWrittenAsAFormulaAndEachComesBack(t *testing.T) {
	cells := []string{"=1+1", "@A1", "+cmd", "-x", " =1", "'=quoted", "it's", "'plain", "-2.5", ""}
	written, err := csv.NewReader(bytes.NewReader(WriteCSV([][]string{cells}))).Read()
	require.NoError(t, err)
	assert.Equal(t, []string{"'=1+1", "'@A1", "'+cmd", "'-x", "' =1", "''=quoted", "it's", "'plain", "-2.5", ""}, written)
	for i, cell := range written {
		assert.Equal(t, cells[i], Unguard(cell))
	}
}
