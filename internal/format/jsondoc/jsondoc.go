// Package jsondoc reads JSON into typed values within limits, and names a fault with its line.
package jsondoc

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"strings"
	"unicode/utf8"

	"github.com/stormvane/stormvane/internal/format/input"
)

// Document is valid JSON that is within its limits, and has no key twice in an object.
type Document struct {
	name string
	text []byte
	// nulls has, by key, the offset of the first null under it.
	nulls map[string]int
}

// Parse checks a file's content before any value takes memory. The name starts each message.
func Parse(name string, content []byte, limits Limits) (*Document, error) {
	text, err := input.Text(name, content)
	if err != nil {
		return nil, err
	}
	d := &Document{name, text, map[string]int{}}
	if at := bytes.IndexRune(text, utf8.RuneError); at >= 0 && !utf8.Valid(content) {
		return nil, d.faultAt(at, "it is not UTF-8 text: save it as UTF-8")
	}
	if len(bytes.TrimSpace(text)) == 0 {
		return nil, fmt.Errorf("%s is empty", name)
	}
	if !json.Valid(text) {
		return nil, d.locate(json.Unmarshal(text, &struct{}{}))
	}
	return d, d.checkLimits(limits)
}

// Peek decodes the keys that the value has, and passes over the others.
func Peek[T any](d *Document, into *T) error { return d.locate(json.Unmarshal(d.text, into)) }

// Decode refuses a key that the value does not have, and a null where it has a number.
func Decode[T any](d *Document, into *T) error {
	decoder := json.NewDecoder(bytes.NewReader(d.text))
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(into); err != nil {
		return d.locate(err)
	}
	return d.checkNulls(reflect.TypeFor[T]())
}

// FaultAbout gives the line where the last of the strings stands, each sought after the one before.
func (d *Document) FaultAbout(cause string, path ...string) error {
	at := 0
	for _, text := range path {
		quoted, _ := json.Marshal(text)
		found := bytes.Index(d.text[at:], quoted)
		if found < 0 {
			return d.faultAt(-1, cause)
		}
		at += found
	}
	return d.faultAt(at, cause)
}

// faultAt takes a negative offset for an unknown one.
func (d *Document) faultAt(offset int, cause string) error {
	if offset < 0 {
		return fmt.Errorf("%s: %s", d.name, cause)
	}
	return fmt.Errorf("%s:%d: %s", d.name, 1+bytes.Count(d.text[:min(offset, len(d.text))], []byte("\n")), cause)
}

func (d *Document) locate(err error) error {
	if err == nil {
		return nil
	}
	cause := strings.TrimPrefix(err.Error(), "json: ")
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		at := max(0, int(syntax.Offset)-1)
		if strings.Contains(cause, "exceeded max depth") {
			return d.faultAt(at, tooDeep)
		}
		return d.faultAt(at, "not valid JSON: "+cause+hint(d.text[min(at, len(d.text)):]))
	}
	if mismatch, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		cause = fmt.Sprintf("a JSON %.60s does not fit at %q", mismatch.Value, withoutTypes(mismatch.Field))
		if number := wanted(mismatch.Type); number != "" {
			cause += ": write " + number
		}
		return d.faultAt(int(mismatch.Offset)-1, cause)
	}
	// Unknown keys and bad text come without a position, but quote what is at fault.
	_, rest, _ := strings.Cut(cause, `"`)
	if quoted, _, found := strings.Cut(rest, `"`); found {
		return d.FaultAbout(fmt.Sprintf("%.300s", cause), quoted)
	}
	return d.faultAt(-1, cause)
}

// withoutTypes drops the names of embedded Go types from a path of keys.
func withoutTypes(path string) string {
	var keys []string
	for key := range strings.SplitSeq(path, ".") {
		if key == strings.ToLower(key) {
			keys = append(keys, key)
		}
	}
	return strings.Join(keys, ".")
}

// hint names what editing and pasting leave behind, given the text from the fault on.
func hint(rest []byte) string {
	switch first, _ := utf8.DecodeRune(rest); first {
	case '`':
		return " (remove the Markdown fences)"
	case '/', '#':
		return " (JSON has no comments)"
	case '\u00a0':
		return " (this is a non-breaking space: use plain spaces)"
	case '\'', '“', '”':
		return ` (use plain double quotes)`
	case ']', '}':
		return " (is there a comma too many before it?)"
	}
	return ""
}
