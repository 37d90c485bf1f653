package yamldoc

import (
	"fmt"
	"regexp"
	"sort"
	"strconv"
	"strings"
	"unicode"

	"go.yaml.in/yaml/v3"
)

var (
	// TemplateMarks are those of Jinja, Go templates and ERB. A lower-case %name% is sed's;
	// Storm's own, such as %HEAP-MEM%, are upper-case.
	TemplateMarks = regexp.MustCompile(`\{\{.*?\}\}|\{%.*?%\}|<%.*?%>|(?:^|[\s"'\[])%[a-z_.]+%(?:$|[\s"'\],])`)
	missingSpace  = regexp.MustCompile(`^\s*[\w.-]+:[^\s]`)
	equalsSign    = regexp.MustCompile(`^\s*[\w.-]+\s*=`)
	errorLine     = regexp.MustCompile(`^yaml: (?:line (\d+): )?`)
)

// A password can look like a template or an alias, so no fault repeats what the file says.
const (
	// Unfilled is the cause where [TemplateMarks] match.
	Unfilled     = "this looks like an unfilled template"
	unknownAlias = "an alias names no anchor: put a value that starts with * in quotes"
)

// MostSearchedBytes bounds a text that is parsed again and again to find the place of a fault.
const MostSearchedBytes = 128 << 10

func checkCharacters(path string, lines []string) error {
	for i, line := range lines {
		for _, r := range line {
			if unicode.IsControl(r) && r != '\t' && !strings.ContainsRune(LineBreaks, r) {
				return &Error{path, i + 1, fmt.Sprintf("YAML does not allow the control character %U", r)}
			}
		}
	}
	return nil
}

func syntaxError(path string, lines []string, err error) error {
	match := errorLine.FindStringSubmatch(err.Error())
	if match == nil {
		return &Error{path, 1, err.Error()}
	}
	cause := strings.TrimPrefix(err.Error(), match[0])
	line, _ := strconv.Atoi(match[1])
	if strings.HasPrefix(cause, "exceeded max depth") {
		return &Error{path, max(1, line), fmt.Sprintf("this is nested deeper than the limit of %d levels", mostDepth)}
	}
	line = max(1, min(faultyLine(lines, line, cause), len(lines)))
	if strings.HasPrefix(cause, "unknown anchor") {
		cause = unknownAlias
	}
	return &Error{path, line, "not valid YAML: " + cause + hint(lines, line)}
}

// faultyLine ends the shortest start of the file that fails in the same way. The parser names the line where the enclosing block began, or none.
func faultyLine(lines []string, named int, cause string) int {
	if len(strings.Join(lines, "")) > MostSearchedBytes {
		return named
	}
	first := max(1, named-1)
	return first + sort.Search(len(lines)-first, func(i int) bool {
		err := yaml.Unmarshal([]byte(strings.Join(lines[:first+i], "")), &yaml.Node{})
		return err != nil && strings.HasSuffix(err.Error(), cause)
	})
}

// hint names likely causes that the parser's messages do not.
func hint(lines []string, number int) string {
	if number > len(lines) {
		return ""
	}
	switch line := strings.TrimRight(lines[number-1], LineBreaks); {
	case TemplateMarks.MatchString(line):
		return " (" + Unfilled + ")"
	case strings.HasPrefix(strings.TrimLeft(line, " "), "\t"):
		return " (indent with spaces, not tabs)"
	case missingSpace.MatchString(line):
		return " (a space must follow the colon)"
	case equalsSign.MatchString(line):
		return " (write `key: value`, not `key=value`)"
	}
	return pastingHint(lines)
}

func pastingHint(lines []string) string {
	for i, line := range lines {
		switch {
		case strings.HasPrefix(line, "```"):
			return " (remove the Markdown fences)"
		case strings.Contains(line, "\u00a0"):
			return fmt.Sprintf(" (line %d has a non-breaking space: use plain spaces)", i+1)
		case strings.HasPrefix(strings.TrimLeft(line, " "), "\t"):
			return fmt.Sprintf(" (line %d is indented with a tab: use spaces)", i+1)
		}
	}
	return ""
}
