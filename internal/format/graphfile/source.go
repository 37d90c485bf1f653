package graphfile

import (
	"errors"
	"fmt"
	"sort"
	"strings"

	"go.yaml.in/yaml/v3"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/stormvane/stormvane/internal/format/yamldoc"
	"github.com/stormvane/stormvane/internal/install/stormyaml"
)

// source is one parsed file, with its faults.
type source struct {
	yamldoc.Document
	unfilled func(text string) string
	// missed are placeholders that were filled here, though Flux 2.8 would leave them.
	missed []*yaml.Node
}

// parse fills the placeholders and returns the top-level map. Its lines are those of the file, though a property may span several.
func (l *loader) parse(path string, content []byte) (value, error) {
	text, _, err := transform.String(unicode.BOMOverride(unicode.UTF8.NewDecoder()), string(content))
	if err != nil {
		return value{}, fmt.Errorf("%s: %w", path, err)
	}
	s := &source{Document: yamldoc.Document{Name: path}, unfilled: l.unfilled}
	var lines []string
	var origins []int
	written := lineEnd.Split(text, -1)
	for i, line := range written {
		filled, missed := l.fill(line)
		if missed != "" {
			s.missed = append(s.missed, &yaml.Node{Line: i + 1, Value: missed})
		}
		for _, part := range lineEnd.Split(filled, -1) {
			lines, origins = append(lines, part), append(origins, i+1)
		}
	}
	origin := func(line int) int { return origins[max(1, min(line, len(origins)))-1] }
	root, err := stormyaml.Tree(path, []byte(strings.Join(lines, "\n")))
	if fault := (*stormyaml.Error)(nil); errors.As(err, &fault) {
		if line, mark := breakingPlaceholder(lines); mark != "" {
			fault.Line, fault.Cause = line, "not valid YAML while "+l.unfilled(mark)
		} else {
			fault.Cause += l.hint(written, origin(fault.Line))
		}
		fault.Line = origin(fault.Line)
	}
	if err != nil {
		return value{}, err
	}
	l.sources = append(l.sources, s)
	if root == nil {
		root = &yaml.Node{Kind: yaml.MappingNode}
	}
	walk(root, func(n *yaml.Node) { n.Line = origin(n.Line) })
	return value{source: s, key: "the file", node: root}, nil
}

// hint names likely causes of bad syntax that the parser cannot know. It shows no property's value, which may be a secret.
func (l *loader) hint(written []string, faulty int) string {
	if filled, _ := l.fill(written[faulty-1]); filled != written[faulty-1] {
		return " (once filled: check the value of " + strings.Join(placeholder.FindAllString(written[faulty-1], -1), " and ") + ")"
	}
	for i, line := range written {
		if strings.HasPrefix(line, "```") {
			return " (remove the Markdown fences)"
		} else if strings.Contains(line, "\u00a0") {
			return fmt.Sprintf(" (line %d has a non-breaking space: use plain spaces)", i+1)
		}
	}
	return ""
}

// breakingPlaceholder finds the first that makes a text invalid, if it is valid with words in place of them all.
func breakingPlaceholder(lines []string) (line int, mark string) {
	text := strings.Join(lines, "\n")
	marks := placeholder.FindAllStringIndex(text, -1)
	invalidUpTo := func(end int) bool {
		return yaml.Unmarshal([]byte(text[:end]+placeholder.ReplaceAllString(text[end:], "word")), &yaml.Node{}) != nil
	}
	first := sort.Search(len(marks), func(i int) bool { return invalidUpTo(marks[i][1]) })
	if first == len(marks) || invalidUpTo(0) {
		return 0, ""
	}
	return 1 + strings.Count(text[:marks[first][0]], "\n"), text[marks[first][0]:marks[first][1]]
}

func walk(n *yaml.Node, visit func(*yaml.Node)) {
	visit(n)
	for _, child := range n.Content {
		walk(child, visit)
	}
}
