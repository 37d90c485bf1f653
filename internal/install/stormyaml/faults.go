package stormyaml

import (
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/stormvane/stormvane/internal/format/yamldoc"
)

// safeTags are those that Storm's SafeConstructor builds.
var safeTags = []string{
	"!!str", "!!int", "!!float", "!!bool", "!!null", "!!binary", "!!timestamp",
	"!!map", "!!seq", "!!set", "!!omap", "!!pairs", "!!merge",
}

// A password can look like a tag, so the fault does not repeat what the file says.
const unknownTag = "Storm does not accept this tag: put a value that starts with ! in quotes"

// checkNode finds what this parser takes but Storm's does not, or takes to no good end.
func (f *File) checkNode(n *yaml.Node) error {
	line := []rune(f.line(n.Line))
	before, from := string(line[:min(n.Column-1, len(line))]), string(line[min(n.Column-1, len(line)):])
	switch {
	case n.Kind != yaml.AliasNode && !slices.Contains(safeTags, n.Tag):
		return f.errorAt(n.Line, unknownTag)
	case strings.HasSuffix(strings.TrimRight(before, " "), "\t") && strings.TrimSpace(from) != "":
		return f.errorAt(n.Line, "Storm's parser does not accept a tab here: use a space")
	case n.Kind == yaml.MappingNode && strings.HasPrefix(from, "{{") && yamldoc.TemplateMarks.MatchString(from):
		return f.errorAt(n.Line, yamldoc.Unfilled)
	case n.Kind == yaml.ScalarNode && n.Value != "" && yamldoc.TemplateMarks.FindString(n.Value) == n.Value:
		return f.errorAt(n.Line, yamldoc.Unfilled)
	}
	for _, child := range n.Content {
		if err := f.checkNode(child); err != nil {
			return err
		}
	}
	return nil
}
