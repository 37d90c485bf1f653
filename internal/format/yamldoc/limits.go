package yamldoc

import (
	"fmt"

	"go.yaml.in/yaml/v3"

	"github.com/stormvane/stormvane/internal/format/input"
)

const (
	// MostMB bounds a file's size. The parser takes up to 200 bytes for each byte, and real files are below 100 KB.
	MostMB = 1
	// The other limits count what an alias stands for each time that it is used, so that readers may follow aliases freely.
	mostDepth, mostValues, mostExpandedMB = 100, 500_000, 8
)

// tally is what a document holds so far.
type tally struct{ values, bytes int }

func checkLimits(path string, root *yaml.Node) error {
	var t tally
	for _, n := range root.Content {
		if cause := t.add(n, 1); cause != "" {
			return &Error{path, n.Line, cause}
		}
	}
	return nil
}

// add says which limit the node breaks, if any.
func (t *tally) add(n *yaml.Node, depth int) (cause string) {
	n = Resolved(n)
	t.values, t.bytes = t.values+1, t.bytes+len(n.Value)
	switch {
	case depth > mostDepth:
		return fmt.Sprintf("this is nested deeper than the limit of %d levels, or its aliases refer to themselves", mostDepth)
	case t.values > mostValues:
		return fmt.Sprintf("with its aliases written out, the file is beyond the limit of %d keys and values", mostValues)
	case t.bytes > mostExpandedMB*input.MB:
		return fmt.Sprintf("with its aliases written out, the file is beyond the limit of %d MB", mostExpandedMB)
	}
	for _, child := range n.Content {
		if cause := t.add(child, depth+1); cause != "" {
			return cause
		}
	}
	return ""
}
