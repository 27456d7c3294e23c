package spdl

import (
	"errors"
	"fmt"
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/twinsim/twinsim/internal/source"
	"github.com/twinsim/twinsim/internal/suggest"
)

const mostRecords, mostErrors = 1000, 20

var (
	linePattern = regexp.MustCompile(`[^\r\n]+`)
	// An item ends at a space, unless that is within quotes or brackets.
	itemPattern   = regexp.MustCompile(`(?:"[^"]*"?|\[[^\]]*\]?|[^\s\pZ"\[])+`)
	entityPattern = regexp.MustCompile(`@LUDUS_\w+`)
	memberPattern = regexp.MustCompile(`[^\s\pZ\[\]]+`)
)

// Parse reads a manifest, and reports the mistakes of all its lines together.
func Parse(file *source.File) (*Manifest, error) {
	m, records := &Manifest{}, 0
	var mistakes []error
	for rest := (Word{file.Text, source.Pos{File: file}}); len(mistakes) < mostErrors; {
		var line Word
		if line, rest = rest.Next(linePattern); line.Text == "" {
			break
		}
		if first, _ := line.Next(itemPattern); first.Text == "" || first.Text[0] == '#' {
			continue
		}
		if records++; records > mostRecords {
			return nil, &source.Error{Pos: line.Pos, Message: fmt.Sprintf("a manifest may have at most %d records", mostRecords)}
		}
		if err := source.Catch(func() { m.add(line) }); err != nil {
			mistakes = append(mistakes, err)
		}
	}
	return m, errors.Join(mistakes...)
}

// From is the word without its first bytes.
func (w Word) From(bytes int) Word {
	return Word{w.Text[bytes:], source.Pos{File: w.Pos.File, Offset: w.Pos.Offset + bytes}}
}

// Next gives the first match, which is empty if there is none, and what follows it.
func (w Word) Next(pattern *regexp.Regexp) (match, rest Word) {
	at := pattern.FindStringIndex(w.Text)
	if at == nil {
		return w.From(len(w.Text)), w.From(len(w.Text))
	}
	return Word{w.Text[at[0]:at[1]], w.From(at[0]).Pos}, w.From(at[1])
}

// Shown is the text as a message quotes it.
func (w Word) Shown() string { return fmt.Sprintf("%.60s", w.Text) }

// Among finds a word in a list of names, or fails with the nearest.
func (w Word) Among(what string, names []string) int {
	i := slices.Index(names, w.Text)
	if i < 0 {
		source.Fail(w.Pos, "%v", suggest.Unknown(what, w.Shown(), names))
	}
	return i
}

func kindOf(tag, entity Word) int {
	var entities []string
	for _, kind := range kinds {
		if entities = append(entities, kind.entity); tag.Text == kind.entity {
			source.Fail(tag.Pos, "this record must start with %s %s", kind.tag, kind.entity)
		}
	}
	if !strings.HasPrefix(tag.Text, "(") || len(tag.Text) != 3 {
		source.Fail(tag.Pos, "a record starts with a tag and a name, such as `(B) @LUDUS_BARRIER_FENCE`, and must be on one line; a comment starts with #")
	}
	i := entity.Among("record", entities)
	if tag.Text != kinds[i].tag {
		source.Fail(tag.Pos, "the tag of %s is %s, not %s", entity.Text, kinds[i].tag, tag.Text)
	}
	return i
}

func (m *Manifest) add(line Word) {
	tag, rest := line.Next(itemPattern)
	entity, rest := rest.Next(itemPattern)
	number := kindOf(tag, entity)
	list, fields := reflect.ValueOf(m).Elem().Field(number), kinds[number].fields
	record, names := reflect.New(list.Type().Elem()).Elem(), make([]string, len(fields))
	for i, f := range fields {
		names[i] = f.name
	}
	for item, rest := rest.Next(itemPattern); item.Text != ""; item, rest = rest.Next(itemPattern) {
		if item.Text[0] == '#' || item.Text[0] == '(' {
			if next, _ := rest.Next(entityPattern); next.Text != "" {
				source.Fail(next.Pos, "this line holds a second record; each needs a line of its own")
			} else if item.Text[0] == '#' {
				break
			}
		}
		name, _, found := strings.Cut(item.Text, ":")
		if !found {
			source.Fail(item.Pos, "expected a field, written as name:value with no spaces, but found %q", item.Shown())
		}
		i := Word{name, item.Pos}.Among("field", names)
		if !record.Field(i).IsZero() {
			source.Fail(item.Pos, "%s is given twice; remove one", name)
		}
		record.Field(i).Set(reflect.ValueOf(fields[i].read(fields[i].form, item.From(len(name)+1))))
	}
	for i, f := range fields {
		if record.Field(i).IsZero() && !f.optional {
			source.Fail(line.From(len(line.Text)).Pos, "%s lacks its field %s, which is %s", entity.Text, f.name, f.wanted(f.form))
		}
	}
	list.Set(reflect.Append(list, record))
}

func (f field) wanted(form string) string {
	if form == "choice" {
		return "one of " + strings.Join(f.choices, ", ")
	}
	return forms[form].wanted
}

func (f field) read(form string, value Word) any {
	switch {
	case value.Text == "":
		source.Fail(value.Pos, "%s needs its value straight after the colon: %s", f.name, f.wanted(form))
	case form == "choice":
		value.Among(f.name, f.choices)
	case !forms[form].pattern.MatchString(value.Text):
		source.Fail(value.Pos, "%s takes %s, but has %s", f.name, f.wanted(form), value.Shown())
	}
	switch form {
	case "tokens":
		return readList[Word](f, "token", value)
	case "numbers":
		return readList[Number](f, "number", value)
	case "quoted", "hex":
		return Word{strings.Trim(value.Text, `"`), value.From(1).Pos}
	case "integer", "number":
		x, _ := strconv.ParseFloat(value.Text, 64) // one too large is infinite
		if x < f.least || x > f.most {
			source.Fail(value.Pos, "%s is out of range: it must be from %v to %v", f.name, f.least, f.most)
		}
		return Number{x, value.Pos}
	}
	return value
}

func readList[T any](f field, form string, list Word) (values []T) {
	const longest = 256
	for member, rest := list.Next(memberPattern); member.Text != "" && len(values) <= longest; member, rest = rest.Next(memberPattern) {
		if strings.Contains(member.Text, ",") {
			source.Fail(member.Pos, "the members of %s are separated by spaces, with no commas", f.name)
		}
		values = append(values, f.read(form, member).(T))
	}
	if len(values) == 0 || len(values) > longest {
		source.Fail(list.Pos, "%s needs from 1 to %d members", f.name, longest)
	}
	return values
}
