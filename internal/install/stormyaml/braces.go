package stormyaml

// A file that is JSON, or one map in braces, may have several settings on a line.
// Such lines are split first, so that it can be edited by line like any other.

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"go.yaml.in/yaml/v3"
)

const splitMark = "  # split by stormvane (v1)"

var lastBrace = regexp.MustCompile(`\}(?:\s+#.*|\s*)$`)

// position counts from 1, and in characters.
type position struct{ line, column int }

func (f *File) inBraces() bool { return f.root != nil && f.root.Style&yaml.FlowStyle != 0 }

func (f *File) closingBrace() position {
	n := f.documentEnd()
	for n > 1 && isBlank(f.line(n)) {
		n--
	}
	at := lastBrace.FindStringIndex(f.line(n))
	if at == nil {
		return position{n, 1}
	}
	return position{n, utf8.RuneCountInString(f.line(n)[:at[0]]) + 1}
}

// starts has the position of each key, and then that of the closing brace.
func (f *File) starts() (starts []position) {
	for i := 0; i < len(f.root.Content); i += 2 {
		starts = append(starts, position{f.root.Content[i].Line, f.root.Content[i].Column})
	}
	return append(starts, f.closingBrace())
}

// apart gives the key's entries lines of their own or, if it has none, ends the line after the opening brace.
func (f *File) apart(key string) (*File, bool) {
	if !f.inBraces() {
		return f, true
	}
	starts := f.starts()
	var cuts []position
	for i := 0; i < len(f.root.Content); i += 2 {
		if f.root.Content[i].Value == key {
			cuts = append(cuts, starts[i/2], starts[i/2+1])
		}
	}
	if cuts == nil {
		cuts = starts[:1]
	}
	lines := slices.Clone(f.lines)
	for _, cut := range slices.Backward(slices.Compact(cuts)) {
		if cut.line > len(lines) {
			return f, false
		}
		line := lines[cut.line-1]
		before := firstCharacters(line, cut.column-1)
		if strings.TrimSpace(before) != "" {
			lines = slices.Replace(lines, cut.line-1, cut.line, before+splitMark+f.lineEnd(), line[len(before):])
		}
	}
	return f.withLines(lines, f.Values)
}

func firstCharacters(text string, count int) string {
	for i := range text {
		if count == 0 {
			return text[:i]
		}
		count--
	}
	return text
}

// joined undoes the splits. Where a comment has since come between two halves, only their marks go.
func (f *File) joined() *File {
	var whole, unmarked []string
	open := ""
	for n, line := range f.lines {
		half, split := strings.CutSuffix(f.line(n+1), splitMark)
		unmarked = append(unmarked, half+line[len(f.line(n+1)):])
		if split {
			open += half
		} else {
			whole, open = append(whole, open+line), ""
		}
	}
	for _, lines := range [][]string{whole, unmarked} {
		edited, same := f.withLines(lines, f.Values)
		if same {
			return edited
		}
	}
	return f
}

// entry is a setting's line. Within braces, a colon or a comma could end plain text.
func (f *File) entry(key, value string) string {
	switch {
	case !f.inBraces():
		return f.indent() + key + ": " + value + addedMark
	case !strings.HasPrefix(value, "["):
		value = strconv.Quote(value)
	}
	return f.indent() + strconv.Quote(key) + ": " + value + "," + addedMark
}
