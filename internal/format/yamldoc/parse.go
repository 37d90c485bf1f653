package yamldoc

import (
	"errors"
	"fmt"
	"io"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/stormvane/stormvane/internal/format/input"
)

// Error is a fault that keeps a whole file from being read.
type Error struct {
	Path  string
	Line  int
	Cause string
}

func (e *Error) Error() string { return fmt.Sprintf("%s:%d: %s", e.Path, e.Line, e.Cause) }

// ReadFile returns the text of a file that is within [MostMB].
func ReadFile(path string) (string, error) {
	content, err := input.ReadFile(path, MostMB)
	if err != nil {
		return "", err
	}
	text, err := input.Text(path, content)
	return string(text), err
}

// Parse returns the top-level map of the text's one document, or nil if it has only comments. A fault is an [*Error].
func Parse(path, text string) (*yaml.Node, error) {
	root, further, err := Decode(path, text)
	if further != nil && !isEmpty(further.Content[0]) {
		return nil, &Error{path, further.Line, "the file holds more than one YAML document: keep one"}
	}
	return root, err
}

// Decode is [Parse] for a caller with its own rule on a further document, which it also returns.
func Decode(path, text string) (root, further *yaml.Node, err error) {
	lines := SplitLines(text)
	if err := checkCharacters(path, lines); err != nil {
		return nil, nil, err
	}
	first, further, err := firstDocuments(text)
	switch {
	case err != nil:
		return nil, nil, syntaxError(path, lines, err)
	case first == nil || isEmpty(first.Content[0]):
		return nil, further, nil
	}
	root = first.Content[0]
	if root.Kind != yaml.MappingNode {
		return nil, further, &Error{path, root.Line, "expected settings of the form `key: value`" + hint(lines, root.Line)}
	}
	return root, further, checkLimits(path, root)
}

// firstDocuments returns the first, and the next that is not empty or else the last.
func firstDocuments(text string) (first, further *yaml.Node, err error) {
	decoder := yaml.NewDecoder(strings.NewReader(text))
	for further == nil || isEmpty(further.Content[0]) {
		next := &yaml.Node{}
		switch err := decoder.Decode(next); {
		case errors.Is(err, io.EOF):
			return first, further, nil
		case err != nil:
			return nil, nil, err
		case first == nil:
			first = next
		default:
			further = next
		}
	}
	return first, further, nil
}

func isEmpty(n *yaml.Node) bool { return n.Tag == "!!null" && n.Value == "" }

// LineBreaks are YAML 1.1's.
const LineBreaks = "\r\n\u0085\u2028\u2029"

// SplitLines counts lines as the parser does. They keep their ends.
func SplitLines(text string) []string {
	var lines []string
	start := 0
	for i, r := range text {
		if strings.ContainsRune(LineBreaks, r) && !strings.HasPrefix(text[i:], "\r\n") {
			end := i + len(string(r))
			lines, start = append(lines, text[start:end]), end
		}
	}
	if start < len(text) {
		lines = append(lines, text[start:])
	}
	return lines
}
