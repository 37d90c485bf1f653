package graphfile

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/stormvane/stormvane/internal/format/input"
	"github.com/stormvane/stormvane/internal/format/yamldoc"
)

var (
	placeholder = regexp.MustCompile(`\$\{[^{}]+\}`)
	// fillable is all that Flux 2.8 sees of a line: from the last ${ to the last }.
	fillable  = regexp.MustCompile(`^.*(\$\{.+\})`)
	listEntry = regexp.MustCompile(`^(.+)\[(\d+)\]$`)
)

// fill replaces every placeholder that has a value, since real files have several in a line. It also returns one that Flux 2.8 would miss.
func (l *loader) fill(line string) (filled, missed string) {
	if !strings.Contains(line, "${") {
		return line, ""
	}
	seen := fillable.FindStringSubmatch(line)
	filled = placeholder.ReplaceAllStringFunc(line, func(mark string) string {
		if l.filledBytes > yamldoc.MostMB*input.MB {
			return mark
		}
		text, lack := l.lookUp(mark[2 : len(mark)-1])
		if lack != "" {
			return mark
		}
		if l.filledBytes += len(text); missed == "" && seen[1] != mark && !strings.HasPrefix(strings.TrimSpace(line), "#") {
			missed = mark
		}
		return text
	})
	return filled, missed
}

// lookUp returns a placeholder's text, or else what is lacking and how to supply it.
func (l *loader) lookUp(name string) (text, lack string) {
	variable, fromEnv := strings.CutPrefix(name, "ENV-")
	if fromEnv && l.Env != nil {
		if text, ok := l.Env(variable); ok {
			return text, ""
		}
		return "", "set " + variable + " in the environment"
	}
	entry := listEntry.FindStringSubmatch(name)
	if entry != nil {
		name = entry[1]
	}
	text, ok := l.properties[name]
	switch {
	case !ok && fromEnv:
		return "", "pass --env-filter to take " + variable + " from the environment"
	case !ok && l.Properties == "":
		return "", "pass --filter with a properties file that sets " + name
	case !ok:
		return "", "set " + name + " in " + l.Properties + ", the file given to --filter"
	case entry != nil:
		return quotedEntry(name, text, entry[2])
	}
	return text, ""
}

// quotedEntry insists on brackets and quotes, since Flux cuts off the characters in their places whatever they are.
func quotedEntry(name, list, position string) (text, lack string) {
	index, err := strconv.Atoi(position)
	if err == nil && strings.HasPrefix(list, "[") && strings.HasSuffix(list, "]") {
		if entries := strings.Split(list[1:len(list)-1], ","); index < len(entries) {
			entry := strings.TrimSpace(entries[index])
			if last := len(entry) - 1; last > 0 && entry[0] == entry[last] && (entry[0] == '"' || entry[0] == '\'') {
				return entry[1:last], ""
			}
		}
	}
	return "", fmt.Sprintf(`make %s a list such as ["a", "b"] with a quoted entry at position %s, counted from 0`, name, position)
}

// unfilled explains the first placeholder that is left in a text, and is empty if there is none.
func (l *loader) unfilled(text string) string {
	mark := placeholder.FindString(text)
	if mark == "" {
		return ""
	}
	_, lack := l.lookUp(mark[2 : len(mark)-1])
	if lack == "" {
		lack = "it comes from the value of another placeholder, and those are not filled again, so write it out there"
	}
	return mark + " is not filled: " + lack
}

// parseProperties reads Java's format, which is in Latin-1.
func parseProperties(path string, content []byte) (map[string]string, error) {
	text, _, err := transform.Bytes(unicode.BOMOverride(charmap.ISO8859_1.NewDecoder()), content)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return input.Properties(path, text)
}
