package spdl

import (
	"flag"
	"math/rand/v2"
	"os"
	"regexp"
	"regexp/syntax"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/twinsim/twinsim/internal/source"
)

var update = flag.Bool("update", false, "write the grammars")

func parse(text string) (*Manifest, error) { return Parse(&source.File{Name: "m", Text: text}) }

// asPattern expands a grammar, which has no recursion, into a regular expression. Its rules define their names with a sign.
func asPattern(grammar, sign string) string {
	rules := map[string]string{}
	for line := range strings.Lines(grammar) {
		if name, body, isRule := strings.Cut(line, " "+sign+" "); isRule {
			rules[name] = body
		}
	}
	class, marks := `\[[^\]]*\]`, map[string]string{"(": "(?:", ")": ")", "|": "|", "*": "*", "+": "+", "?": "?", "[": "(?:", "]": ")?", "{": "(?:", "}": ")*"}
	if sign == "=" {
		class = `\? \S+ \?`
	}
	items := regexp.MustCompile(`"[^"]*"|'"'|` + class + `|\w+|(?s:.)`)
	var expand func(rule string) string
	expand = func(rule string) string {
		return "(?:" + items.ReplaceAllStringFunc(rules[rule], func(item string) string {
			switch {
			case rules[item] != "":
				return expand(item)
			case len(item) == 1:
				return marks[item]
			case item[0] == '"' || item[0] == '\'':
				return regexp.QuoteMeta(item[1 : len(item)-1])
			}
			return strings.Trim(item, "? ")
		}) + ")"
	}
	return expand("root")
}

func sentence(r *syntax.Regexp, random *rand.Rand) (text string) {
	switch r.Op {
	case syntax.OpLiteral:
		return string(r.Rune)
	case syntax.OpCharClass:
		i := 2 * random.IntN(len(r.Rune)/2)
		return string(r.Rune[i] + random.Int32N(min(r.Rune[i+1]-r.Rune[i]+1, 200)))
	case syntax.OpAlternate:
		return sentence(r.Sub[random.IntN(len(r.Sub))], random)
	case syntax.OpConcat:
		for _, part := range r.Sub {
			text += sentence(part, random)
		}
	case syntax.OpStar, syntax.OpPlus, syntax.OpQuest:
		for again := r.Op == syntax.OpPlus || random.IntN(2) == 0; again; again = r.Op != syntax.OpQuest && random.IntN(2) == 0 {
			text += sentence(r.Sub[0], random)
		}
	default:
	}
	return text
}

func TestTheGrammarsAreTheParsers(t *testing.T) {
	for name, grammar := range map[string]struct{ text, sign string }{"spdl.ebnf": {EBNF(), "="}, "spdl.gbnf": {GBNF(), "::="}} {
		if *update {
			require.NoError(t, os.WriteFile("../../../docs/"+name, []byte(grammar.text), 0o644))
		}
		published, _ := os.ReadFile("../../../docs/" + name)
		assert.Equal(t, grammar.text, string(published))
		pattern, random, parsed := asPattern(grammar.text, grammar.sign), rand.New(rand.NewPCG(5, 6)), map[string]bool{}
		tree, err := syntax.Parse(pattern, syntax.Perl)
		require.NoError(t, err)
		for range 5000 {
			text := sentence(tree, random)
			if _, err := parse(text); err != nil {
				for line := range strings.Lines(err.Error()) {
					require.Contains(t, line, "out of range", "which a grammar cannot know: %q", text)
				}
				continue
			}
			for _, entity := range entityPattern.FindAllString(text, -1) {
				parsed[entity] = true
			}
		}
		assert.Len(t, parsed, 10)
		manifest, _ := os.ReadFile("../contracts/2-descent.spdl")
		assert.Regexp(t, "^"+pattern+"$", string(manifest))
		assert.NotRegexp(t, "^"+pattern+"$", strings.Replace(string(manifest), "gamma:0.4", "gamma:high", 1))
	}
}

func TestMistakes(t *testing.T) {
	const scope = "(U) @LUDUS_CRT_SCOPE id:S phosphor:P1_GREEN bloom_gain:1 persistence_ms:1 curvature_warp:0\n"
	for text, message := range map[string]string{
		strings.Replace(scope, "GREEN", "GREN", 1):             "m:1:36: .*P1_GREEN",
		strings.Replace(scope, "(U)", "(B)", 1):                `m:1:1: the tag of @LUDUS_CRT_SCOPE is \(U\)`,
		"\n" + strings.Replace(scope, "gain:1", "gain:1,5", 1): "m:2:56: bloom_gain takes a number",
		strings.Replace(scope, "id:S ", "", 1):                 "lacks its field id",
		strings.Replace(scope, "\n", " # next ", 1) + scope:    "a line of its own",
		strings.Repeat(scope, 2000):                            "m:1001:1: .*at most 1000 records",
	} {
		_, err := parse(text)
		assert.Regexp(t, message, err)
	}
}
