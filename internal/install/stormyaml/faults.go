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
func (f *File) checkNode(n *yaml.Node, lines map[int][]rune) error {
	// One line may hold all the nodes, so each is decoded once.
	if lines[n.Line] == nil {
		lines[n.Line] = []rune(f.line(n.Line))
	}
	line := lines[n.Line]
	before, from := line[:min(n.Column-1, len(line))], line[min(n.Column-1, len(line)):]
	switch {
	case n.Kind != yaml.AliasNode && !slices.Contains(safeTags, n.Tag):
		return f.errorAt(n.Line, unknownTag)
	case endsInTab(before) && strings.TrimSpace(string(from)) != "":
		return f.errorAt(n.Line, "Storm's parser does not accept a tab here: use a space")
	case n.Kind == yaml.MappingNode && string(from[:min(2, len(from))]) == "{{" && yamldoc.TemplateMarks.MatchString(string(from)):
		return f.errorAt(n.Line, yamldoc.Unfilled)
	case n.Kind == yaml.ScalarNode && n.Value != "" && yamldoc.TemplateMarks.FindString(n.Value) == n.Value:
		return f.errorAt(n.Line, yamldoc.Unfilled)
	}
	for _, child := range n.Content {
		if err := f.checkNode(child, lines); err != nil {
			return err
		}
	}
	return nil
}

// endsInTab looks past spaces.
func endsInTab(text []rune) bool {
	for _, r := range slices.Backward(text) {
		if r != ' ' {
			return r == '\t'
		}
	}
	return false
}
