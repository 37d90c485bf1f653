package stormyaml

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/stormvane/stormvane/internal/format/yamldoc"
)

// These marks let Revert undo edits, whatever else was changed since. Files keep them for years:
// a later release may add marks, but must go on reading these.
const (
	addedMark    = "  # added by stormvane (v1)"
	replacedMark = "# replaced by stormvane (v1): "
)

// Set gives a key a value that YAML reads as plain text. Lines that set it before stay, as comments.
func (f *File) Set(key, value string) (*File, error) {
	if f.Values[key] == value {
		return f, nil
	}
	refusal := f.cannotEdit(key, "set `"+key+": "+value+"`")
	f, ok := f.apart(key)
	if !ok {
		return nil, refusal
	}
	want := maps.Clone(f.Values)
	want[key] = value
	lines, after := f.commentOut(key)
	// The end is the natural place for a new key. The start is for files where that fails,
	// such as one that ends in a block of text without a line end.
	places := []int{f.end()}
	switch {
	case after > 0:
		places = []int{after}
	case f.inBraces():
		// The last entry may lack its comma.
		places = []int{f.starts()[0].line - 1}
	case f.root != nil && len(f.root.Content) > 0:
		places = append(places, f.root.Content[0].Line-1)
	}
	for _, place := range places {
		if edited, ok := f.withLines(f.insert(lines, place, f.entry(key, value)), want); ok {
			return edited, nil
		}
	}
	return nil, refusal
}

// Unset removes a key: a line that Set added goes, and any other stays as a comment.
func (f *File) Unset(key string) (*File, error) {
	if _, ok := f.Values[key]; !ok {
		return f, nil
	}
	refusal := f.cannotEdit(key, "remove "+key)
	f, ok := f.apart(key)
	if !ok {
		return nil, refusal
	}
	want := maps.Clone(f.Values)
	delete(want, key)
	lines, _ := f.commentOut(key)
	for i := len(lines) - 1; i >= 0; i-- {
		if strings.HasPrefix(lines[i], replacedMark) && isAdded(f.lines[i]) {
			lines = remove(lines, i)
		}
	}
	if edited, ok := f.withLines(lines, want); ok {
		return edited, nil
	}
	return nil, refusal
}

// Revert undoes every Set and Unset that the file has had.
func (f *File) Revert() (*File, error) {
	reverted := &File{bom: f.bom, lines: slices.Clone(f.lines)}
	for i := len(f.lines) - 1; i >= 0; i-- {
		if old, replaced := strings.CutPrefix(reverted.lines[i], replacedMark); replaced {
			reverted.lines[i] = old
		} else if isAdded(old) {
			reverted.lines = remove(reverted.lines, i)
		}
	}
	reverted, err := Parse(f.Path, reverted.Bytes())
	if err != nil {
		return nil, err
	}
	return reverted.joined(), nil
}

// Added lists the keys that stand on a line which Set added.
func (f *File) Added() (keys []string) {
	for i := 0; f.root != nil && i < len(f.root.Content); i += 2 {
		if key := f.root.Content[i]; isAdded(f.line(key.Line)) {
			keys = append(keys, key.Value)
		}
	}
	return keys
}

// Disown makes an added key the admin's own, which Revert leaves alone. The lines that it replaced become plain comments.
func (f *File) Disown(key string) (*File, error) {
	lines := slices.Clone(f.lines)
	for i := 0; f.root != nil && i < len(f.root.Content); i += 2 {
		at := f.root.Content[i].Line - 1
		if f.root.Content[i].Value != key || !isAdded(lines[at]) {
			continue
		}
		setting, _, _ := strings.Cut(f.line(at+1), strings.TrimLeft(addedMark, " "))
		lines[at] = strings.TrimRight(setting, " ") + lines[at][len(f.line(at+1)):]
		first := at
		for n := at - 1; n >= 0 && strings.HasPrefix(lines[n], replacedMark); n-- {
			if strings.HasPrefix(strings.TrimLeft(lines[n][len(replacedMark):], ` "'`), key) {
				first = n
			}
		}
		for n := first; n < at; n++ {
			lines[n] = "# " + lines[n][len(replacedMark):]
		}
	}
	return Parse(f.Path, (&File{bom: f.bom, lines: lines}).Bytes())
}

func isAdded(line string) bool {
	return strings.HasSuffix(strings.TrimRight(line, " \t"+yamldoc.LineBreaks), strings.TrimLeft(addedMark, " ")) && !isBlank(line)
}

func isBlank(line string) bool {
	line = strings.TrimSpace(line)
	return line == "" || line[0] == '#'
}

// withLines returns the edited file, if it means exactly what it should.
func (f *File) withLines(lines []string, want map[string]string) (*File, bool) {
	edited, err := Parse(f.Path, (&File{bom: f.bom, lines: lines}).Bytes())
	return edited, err == nil && maps.Equal(edited.Values, want)
}

func (f *File) cannotEdit(key, edit string) error {
	line := 1
	if f.root != nil {
		line = f.root.Line
		for i := 0; i < len(f.root.Content); i += 2 {
			if f.root.Content[i].Value == key {
				line = f.root.Content[i].Line
			}
		}
	}
	return f.errorAt(line, fmt.Sprintf("an edit here would change other settings: %s by hand, then run this again", edit))
}

// commentOut returns the lines with every entry of the key as a comment, and the number of the last such line.
func (f *File) commentOut(key string) (lines []string, last int) {
	lines = slices.Clone(f.lines)
	for i := 0; f.root != nil && i < len(f.root.Content); i += 2 {
		if f.root.Content[i].Value != key {
			continue
		}
		first := f.root.Content[i].Line
		last = f.end()
		if i+2 < len(f.root.Content) {
			last = f.root.Content[i+2].Line - 1
		}
		for last > first && isBlank(f.line(last)) {
			last--
		}
		for n := first; n <= last; n++ {
			lines[n-1] = replacedMark + lines[n-1]
		}
	}
	return lines, last
}

// end is the number of the last line that may hold a setting.
func (f *File) end() int {
	if f.inBraces() {
		return f.closingBrace().line - 1
	}
	return f.documentEnd()
}

func (f *File) documentEnd() int {
	for n := len(f.lines); n > 0; n-- {
		if line := f.line(n); line == "..." || strings.HasPrefix(line, "... ") {
			return n - 1
		}
	}
	return len(f.lines)
}

func (f *File) indent() string {
	if f.root == nil || len(f.root.Content) == 0 {
		return ""
	}
	line := f.line(f.root.Content[0].Line)
	return line[:len(line)-len(strings.TrimLeft(line, " "))]
}

func (f *File) lineEnd() string {
	if first := strings.Join(f.lines[:min(1, len(f.lines))], ""); first != f.line(1) {
		return first[len(f.line(1)):]
	}
	return "\n"
}

// insert keeps the file's kind of line end, and its lack of a last one.
func (f *File) insert(lines []string, after int, text string) []string {
	end := f.lineEnd()
	lines = slices.Clone(lines)
	if after > 0 && strings.TrimRight(lines[after-1], yamldoc.LineBreaks) == lines[after-1] {
		lines[after-1] += end
		end = ""
	}
	return slices.Insert(lines, after, text+end)
}

// remove is the inverse of insert.
func remove(lines []string, i int) []string {
	if i > 0 && strings.TrimRight(lines[i], yamldoc.LineBreaks) == lines[i] {
		lines[i-1] = strings.TrimRight(lines[i-1], yamldoc.LineBreaks)
	}
	return slices.Delete(lines, i, i+1)
}
