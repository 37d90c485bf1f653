package kafkaconf

import (
	"errors"
	"regexp"
	"strconv"
	"strings"
)

// login is the one entry of sasl.jaas.config.
type login struct {
	// module is the class without its package, which shading changes.
	module  string
	options settings
}

const (
	jaasGap   = `(?:\s|//[^\n]*|/\*(?:[^*]|\*+[^*/])*\*+/)`
	jaasWord  = `[\pL\pN_$.-]+`
	jaasValue = `"(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*'|` + jaasWord
)

var (
	jaasStart  = regexp.MustCompile(`^` + jaasGap + `*(` + jaasWord + `)` + jaasGap + `+(?i:required|requisite|sufficient|optional)\b`)
	jaasOption = regexp.MustCompile(`^` + jaasGap + `*(` + jaasWord + `)\s*=\s*(` + jaasValue + `)`)
	jaasEnd    = regexp.MustCompile(`^` + jaasGap + `*;` + jaasGap + `*$`)
	jaasEscape = regexp.MustCompile(`\\(?:[0-3][0-7]{2}|[0-7]{1,2}|.)`)

	errJAAS = errors.New(`sasl.jaas.config is not one entry of the form MODULE required NAME="VALUE" …; ` +
		`check its quotes, its last semicolon, and that a backslash ends each line but the last`)
)

func parseLogin(text string) (login, error) {
	match := jaasStart.FindStringSubmatch(text)
	if match == nil {
		return login{}, errJAAS
	}
	l := login{module: match[1][strings.LastIndex(match[1], ".")+1:], options: settings{}}
	for {
		if text = text[len(match[0]):]; jaasEnd.MatchString(text) {
			return l, nil
		}
		if match = jaasOption.FindStringSubmatch(text); match == nil {
			return login{}, errJAAS
		}
		l.options[match[1]] = unquote(match[2])
	}
}

// unquote follows Java's StreamTokenizer, with which Kafka reads the entry.
func unquote(value string) string {
	if value[0] != '"' && value[0] != '\'' {
		return value
	}
	return jaasEscape.ReplaceAllStringFunc(value[1:len(value)-1], func(escape string) string {
		if code, err := strconv.ParseUint(escape[1:], 8, 8); err == nil {
			return string(rune(code))
		} else if at := strings.Index("abfnrtv", escape[1:]); at >= 0 {
			return "\a\b\f\n\r\t\v"[at : at+1]
		}
		return escape[1:]
	})
}
