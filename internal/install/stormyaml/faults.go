package stormyaml

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"go.yaml.in/yaml/v3"
)

var (
	// templateMarks are those of Jinja, Go templates and ERB. A lower-case %name% is sed's;
	// Storm's own, such as %HEAP-MEM%, are upper-case.
	templateMarks = regexp.MustCompile(`\{\{.*?\}\}|\{%.*?%\}|<%.*?%>|(?:^|[\s"'\[])%[a-z_.]+%(?:$|[\s"'\],])`)
	missingSpace  = regexp.MustCompile(`^\s*[\w.-]+:[^\s]`)
	equalsSign    = regexp.MustCompile(`^\s*[\w.-]+\s*=`)
	errorLine     = regexp.MustCompile(`^yaml: (?:line (\d+): )?`)

	// safeTags are those that Storm's SafeConstructor builds.
	safeTags = []string{
		"!!str", "!!int", "!!float", "!!bool", "!!null", "!!binary", "!!timestamp",
		"!!map", "!!seq", "!!set", "!!omap", "!!pairs", "!!merge",
	}
)

func (f *File) checkCharacters() error {
	for i, line := range f.lines {
		if strings.ContainsRune(line, 0) {
			return f.errorAt(i+1, "the file looks like UTF-16, which Storm cannot read: save it as UTF-8")
		}
		for _, r := range line {
			if unicode.IsControl(r) && r != '\t' && !strings.ContainsRune(lineBreaks, r) {
				return f.errorAt(i+1, fmt.Sprintf("YAML does not allow the control character %U", r))
			}
		}
	}
	return nil
}

// syntaxError finds the line at fault. The parser names the line where the enclosing block began,
// or none, so this looks for the shortest start of the file that fails in the same way.
func (f *File) syntaxError(err error) error {
	match := errorLine.FindStringSubmatch(err.Error())
	if match == nil {
		return f.errorAt(1, err.Error())
	}
	cause := strings.TrimPrefix(err.Error(), match[0])
	line, _ := strconv.Atoi(match[1])
	for line = max(1, line-1); line < len(f.lines); line++ {
		var node yaml.Node
		start := strings.ToValidUTF8(strings.Join(f.lines[:line], ""), "\ufffd")
		if same := yaml.Unmarshal([]byte(start), &node); same != nil && strings.HasSuffix(same.Error(), cause) {
			break
		}
	}
	if strings.HasPrefix(cause, "unknown anchor") {
		cause = unknownAlias
	}
	return f.errorAt(line, "not valid YAML: "+cause+hint(f.line(line)))
}

func hint(line string) string {
	switch {
	case templateMarks.MatchString(line):
		return " (" + unfilled + ")"
	case strings.HasPrefix(strings.TrimLeft(line, " "), "\t"):
		return " (indent with spaces, not tabs)"
	case missingSpace.MatchString(line):
		return " (a space must follow the colon)"
	case equalsSign.MatchString(line):
		return " (write `key: value`, not `key=value`)"
	}
	return ""
}

// A password can look like a template, a tag or an alias, so no fault repeats what the file says.
const (
	unfilled     = "this looks like an unfilled template"
	unknownTag   = "Storm does not accept this tag: put a value that starts with ! in quotes"
	unknownAlias = "an alias names no anchor: put a value that starts with * in quotes"
)

// checkNode finds what this parser takes but Storm's does not, or takes to no good end.
func (f *File) checkNode(n *yaml.Node) error {
	line := []rune(f.line(n.Line))
	before, from := string(line[:min(n.Column-1, len(line))]), string(line[min(n.Column-1, len(line)):])
	switch {
	case n.Kind != yaml.AliasNode && !slices.Contains(safeTags, n.Tag):
		return f.errorAt(n.Line, unknownTag)
	case strings.HasSuffix(strings.TrimRight(before, " "), "\t") && strings.TrimSpace(from) != "":
		return f.errorAt(n.Line, "Storm's parser does not accept a tab here: use a space")
	case n.Kind == yaml.MappingNode && strings.HasPrefix(from, "{{") && templateMarks.MatchString(from):
		return f.errorAt(n.Line, unfilled)
	case n.Kind == yaml.ScalarNode && n.Value != "" && templateMarks.FindString(n.Value) == n.Value:
		return f.errorAt(n.Line, unfilled)
	}
	for _, child := range n.Content {
		if err := f.checkNode(child); err != nil {
			return err
		}
	}
	return nil
}
