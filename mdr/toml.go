package mdr

import (
	"bytes"
	"encoding"
	"errors"
	"fmt"
	"io"
	"reflect"
	"strings"
	"unicode/utf8"

	"github.com/pelletier/go-toml/v2"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/refinedweb-go/refinedweb/corpus/remote"
)

// TOML returns all settings, with comments, as [Config.ReadTOML] reads them.
// It leaves out the bearer token, and any password or query of the base URL.
func (c Config) TOML() (string, error) {
	c.Remote.BaseURL = remote.Redact(c.Remote.BaseURL)
	text, err := toml.Marshal(c)
	return "# Which stages run, out of these and in this order:\n# " + strings.Join(StageNames(), ", ") + ".\n" + string(text), err
}

// ReadTOML overrides the settings that the text names. It refuses unknown keys.
// Its errors quote no line of the text, which may hold a token.
func (c *Config) ReadTOML(r io.Reader) error {
	text, err := io.ReadAll(transform.NewReader(r, unicode.BOMOverride(transform.Nop)))
	if err != nil {
		return err
	}
	if bad, ok := errors.AsType[*toml.DecodeError](toml.Unmarshal(text, new(map[string]any))); ok {
		return explainSyntax(text, bad)
	}
	err = toml.NewDecoder(bytes.NewReader(text)).DisallowUnknownFields().Decode(c)
	if unknown, ok := errors.AsType[*toml.StrictMissingError](err); ok {
		var errs []error
		for _, key := range unknown.Errors {
			line, _ := key.Position()
			errs = append(errs, fmt.Errorf("line %d: there is no setting %s", line, strings.Join(key.Key(), ".")))
		}
		return errors.Join(errs...)
	}
	if bad, ok := errors.AsType[*toml.DecodeError](err); ok {
		return explainValue(bad)
	}
	return err
}

// explainSyntax names the characters that come of pasting from a page or a word
// processor, which the parser takes for their first byte.
func explainSyntax(text []byte, bad *toml.DecodeError) error {
	line, column := bad.Position()
	lines := bytes.Split(text, []byte("\n"))
	whole := lines[min(line, len(lines))-1]
	at := min(column-1, len(whole))
	before, rest := whole[:at], whole[at:]
	cause := strings.TrimPrefix(bad.Error(), "toml: ")
	switch r, size := utf8.DecodeRune(rest); {
	case ('a' <= r && r <= 'z' || 'A' <= r && r <= 'Z' || r == '/') && bytes.HasSuffix(bytes.TrimSpace(before), []byte("=")):
		cause = "text must stand between quotes, and true and false are in lower case"
	case r < utf8.RuneSelf || size == 0:
	case size == 1:
		cause = "the file is not UTF-8: save it as that"
	case strings.ContainsRune("\u00a0\u2007\u202f", r):
		cause = "there is a no-break space, as pasting from a web page leaves: type a plain space instead"
	case strings.ContainsRune("‘’“”„«»", r):
		cause = fmt.Sprintf(`there is a curly quote (%c): type a straight " instead`, r)
	default:
		cause = fmt.Sprintf("the character %q (%[1]U) can stand only between quotes", r)
	}
	return fmt.Errorf("line %d, column %d: %s", line, column, cause)
}

// explainValue says what a setting takes, in place of the name of a Go type.
func explainValue(bad *toml.DecodeError) error {
	line, _ := bad.Position()
	key := strings.Join(bad.Key(), ".")
	if wanted := describeType(typeOfSetting(reflect.TypeFor[Config](), bad.Key())); wanted != "" {
		return fmt.Errorf("line %d: %s must be %s", line, key, wanted)
	}
	return fmt.Errorf("line %d: %s: %s", line, key, strings.TrimPrefix(bad.Error(), "toml: "))
}

// typeOfSetting returns the type of the setting at a key below t, or nil.
func typeOfSetting(t reflect.Type, key []string) reflect.Type {
	switch {
	case t.Kind() == reflect.Pointer, t.Kind() == reflect.Slice && len(key) > 0:
		return typeOfSetting(t.Elem(), key)
	case len(key) == 0:
		return t
	case t.Kind() == reflect.Map:
		return typeOfSetting(t.Elem(), key[1:])
	case t.Kind() == reflect.Struct:
		for _, field := range reflect.VisibleFields(t) {
			if name, _, _ := strings.Cut(field.Tag.Get("toml"), ","); strings.EqualFold(name, key[0]) {
				return typeOfSetting(field.Type, key[1:])
			}
		}
	}
	return nil
}

// describeType returns "" for a type that explains its own faults.
func describeType(t reflect.Type) string {
	if t == nil || reflect.PointerTo(t).Implements(reflect.TypeFor[encoding.TextUnmarshaler]()) {
		return ""
	}
	switch zero := reflect.Zero(t); {
	case zero.CanInt(), zero.CanUint():
		return "a whole number, without quotes, such as 50"
	case zero.CanFloat():
		return "a number, without quotes, such as 0.5"
	case t.Kind() == reflect.Bool:
		return "true or false, without quotes"
	case t.Kind() == reflect.String:
		return "text between quotes"
	case t.Kind() != reflect.Slice:
		return "a table, under a heading in [brackets]"
	case t.Elem().Kind() == reflect.Struct:
		return "tables, each under a heading in [[double brackets]]"
	}
	return "a list in [brackets], each item being " + describeType(t.Elem())
}
