package keys

import (
	"encoding/binary"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode/utf16"
)

// Type is the Java type of a field in the tuple, which decides its hash.
type Type string

// The types whose hashCode is known here.
const (
	String Type = "string"
	Int    Type = "int"
	Long   Type = "long"
	Bytes  Type = "bytes"
)

// Types lists them.
var Types = []Type{String, Int, Long, Bytes}

// longestKey bounds a sample's memory.
const longestKey = 1024

var errBinary = errors.New("it is binary, not text")

// Key is the values of a grouping's fields.
type Key struct {
	// Text is the values, with a tab between them.
	Text string
	// hashes has each value's hashCode in four bytes, the high one first.
	hashes string
}

// value is a field as it was read.
type value struct {
	text string
	null bool
}

// keyOf takes one type for all values, or one for each.
func keyOf(values []value, types []Type) (Key, error) {
	var texts []string
	var hashes []byte
	for i, v := range values {
		text, hash, err := "null", int32(0), error(nil)
		if len(v.text) > longestKey {
			err = fmt.Errorf("the key has more than %d bytes: choose a part of the record with --field", longestKey)
		} else if !v.null {
			text, hash, err = types[min(i, len(types)-1)].read(v.text)
		}
		if err != nil {
			return Key{}, err
		}
		texts, hashes = append(texts, text), binary.BigEndian.AppendUint32(hashes, uint32(hash))
	}
	return Key{Text: strings.Clone(strings.Join(texts, "\t")), hashes: string(hashes)}, nil
}

// read returns one spelling for equal values, and their hashCode.
func (t Type) read(text string) (string, int32, error) {
	switch t {
	case Bytes:
		return fmt.Sprintf("%x", text), hashBytes(text), nil
	case Int, Long:
		number, err := strconv.ParseInt(strings.TrimSpace(text), 10, map[Type]int{Int: 32, Long: 64}[t])
		if err != nil {
			return "", 0, fmt.Errorf("its key is not a whole number of type %s", t)
		}
		hash := int32(number)
		if t == Long {
			hash ^= int32(number >> 32)
		}
		return strconv.FormatInt(number, 10), hash, nil
	default:
		if isBinary(text) {
			return "", 0, errBinary
		}
		var hash int32
		for _, unit := range utf16.Encode([]rune(text)) {
			hash = 31*hash + int32(unit)
		}
		return text, hash, nil
	}
}

// isBinary allows white space, and the escapes that colour a log.
func isBinary(text string) bool {
	return strings.ContainsFunc(text, func(r rune) bool { return r < ' ' && !slices.Contains([]rune("\t\n\f\r\x1b"), r) })
}

// hashBytes is Java's Arrays.hashCode.
func hashBytes(bytes string) int32 {
	hash := int32(1)
	for i := range len(bytes) {
		hash = 31*hash + int32(int8(bytes[i]))
	}
	return hash
}

// task is where Storm's fields grouping sends the key.
func (k Key) task(tasks int) int {
	hash := int32(1)
	for field := range slices.Chunk([]byte(k.hashes), 4) {
		hash = 31*hash + int32(binary.BigEndian.Uint32(field))
	}
	return (int(hash)%tasks + tasks) % tasks
}

// candidates are the two tasks between which Storm's partial-key grouping chooses.
func (k Key) candidates(tasks int) (first, second int) {
	random := newJavaRandom(int64(hashBytes(k.hashes)))
	if first, second = random.below(tasks), random.below(tasks); first == second {
		second = (second + 1) % tasks
	}
	return first, second
}

// javaRandom is the generator that java.util.Random's documentation specifies.
type javaRandom uint64

const javaMultiplier, javaMask = 0x5DEECE66D, 1<<48 - 1

func newJavaRandom(seed int64) javaRandom { return javaRandom(seed^javaMultiplier) & javaMask }

func (r *javaRandom) below(bound int) int {
	const span = 1 << 31
	for {
		*r = (*r*javaMultiplier + 11) & javaMask
		if bits := int(*r >> 17); bound&(bound-1) == 0 {
			return bits * bound / span
		} else if bits-bits%bound+bound <= span {
			return bits % bound
		}
	}
}
