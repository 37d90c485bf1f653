package graphfile

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"unicode/utf16"

	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const blanks = " \t\f"

var (
	lineEnd  = regexp.MustCompile(`\r\n|\r|\n`)
	property = regexp.MustCompile(`^((?:\\.|[^\\=: \t\f])*)[ \t\f]*[=:]?[ \t\f]*(.*)$`)
	// Escapes of UTF-16 units are taken a run at a time, since two may make one character.
	escape = regexp.MustCompile(`(?:\\u[0-9a-fA-F]{4})+|\\.`)
)

// parseProperties reads Java's format, which is in Latin-1.
func parseProperties(path string, content []byte) (map[string]string, error) {
	text, _, err := transform.String(unicode.BOMOverride(charmap.ISO8859_1.NewDecoder()), string(content))
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	properties, entry := map[string]string{}, ""
	for i, line := range append(lineEnd.Split(text, -1), "") {
		line = strings.TrimLeft(line, blanks)
		if entry == "" && (line == "" || line[0] == '#' || line[0] == '!') {
			continue
		}
		if backslashes := len(line) - len(strings.TrimRight(line, `\`)); backslashes%2 == 1 {
			entry += line[:len(line)-1]
			continue
		}
		parts := property.FindStringSubmatch(entry + line)
		key, keyOK := unescape(parts[1])
		value, valueOK := unescape(parts[2])
		if !keyOK || !valueOK {
			return nil, fmt.Errorf(`%s:%d: \u needs four hexadecimal digits: write \\ for a backslash`, path, i+1)
		}
		properties[key], entry = value, ""
	}
	return properties, nil
}

func unescape(text string) (plain string, ok bool) {
	ok = true
	plain = escape.ReplaceAllStringFunc(text, func(match string) string {
		if i := strings.IndexByte("tnrf", match[1]); i >= 0 {
			return "\t\n\r\f"[i : i+1]
		} else if match[1] != 'u' {
			return match[1:]
		}
		var units []uint16
		for digits := range strings.SplitSeq(match[2:], `\u`) {
			unit, err := strconv.ParseUint(digits, 16, 16)
			units, ok = append(units, uint16(unit)), ok && err == nil
		}
		return string(utf16.Decode(units))
	})
	return plain, ok
}
