package graphfile

import (
	"errors"
	"fmt"
	"sort"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/stormvane/stormvane/internal/format/input"
	"github.com/stormvane/stormvane/internal/format/yamldoc"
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
	if l.readBytes += len(content); l.readBytes > yamldoc.MostMB*input.MB {
		return value{}, fmt.Errorf("%s takes the graph's files beyond the limit of %d MB in all", path, yamldoc.MostMB)
	}
	text, err := input.Text(path, content)
	if err != nil {
		return value{}, err
	}
	s := &source{Document: yamldoc.Document{Name: path}, unfilled: l.unfilled}
	written := splitLines(string(text))
	lines, origins, err := l.fillLines(s, written)
	if err != nil {
		return value{}, err
	}
	origin := func(line int) int { return origins[max(1, min(line, len(origins)))-1] }
	root, err := yamldoc.Parse(path, strings.Join(lines, "\n"))
	if fault := (*yamldoc.Error)(nil); errors.As(err, &fault) {
		if line, mark := breakingPlaceholder(lines); mark != "" {
			fault.Line, fault.Cause = line, "not valid YAML while "+l.unfilled(mark)
		} else {
			fault.Cause += l.hint(written[origin(fault.Line)-1])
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

// fillLines also returns, for each line, the number of the written one that it comes from.
func (l *loader) fillLines(s *source, written []string) (lines []string, origins []int, err error) {
	for i, line := range written {
		filled, missed := l.fill(line)
		if l.filledBytes > yamldoc.MostMB*input.MB {
			return nil, nil, fmt.Errorf("%s:%d: the values of the placeholders are beyond the limit of %d MB in all", s.Name, i+1, yamldoc.MostMB)
		}
		if missed != "" {
			s.missed = append(s.missed, &yaml.Node{Line: i + 1, Value: missed})
		}
		for _, part := range splitLines(filled) {
			lines, origins = append(lines, part), append(origins, i+1)
		}
	}
	return lines, origins, nil
}

func splitLines(text string) []string { return strings.Split(input.WithLineFeeds(text), "\n") }

// hint names a cause of bad syntax that the parser cannot know. It shows no property's value, which may be a secret.
func (l *loader) hint(line string) string {
	if filled, _ := l.fill(line); filled != line {
		return fmt.Sprintf(" (once filled: check the value of %.300s)", strings.Join(placeholder.FindAllString(line, -1), " and "))
	}
	return ""
}

// breakingPlaceholder finds the first that makes a text invalid, if it is valid with words in place of them all.
func breakingPlaceholder(lines []string) (line int, mark string) {
	text := strings.Join(lines, "\n")
	if len(text) > yamldoc.MostSearchedBytes {
		return 0, ""
	}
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
