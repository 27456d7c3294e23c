package testbed

import (
	"regexp"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"
	"github.com/stretchr/testify/require"
)

// Case is a shader with lines of the form "key: value" before it.
type Case struct {
	Name, Text string
	Notes      map[string]string
}

var notePattern = regexp.MustCompile(`(?m)^(in|want|groups|long|naga): (.*)\n`)

const (
	bindings = `@group(0) @binding(0) var<storage, read> input: array<u32>;
@group(0) @binding(1) var<storage, read_write> out: array<u32>;
`
	helpers = `var<private> written: u32;
fn u(i: u32) -> u32 { return input[i]; }
fn s(i: u32) -> i32 { return bitcast<i32>(input[i]); }
fn f(i: u32) -> f32 { return bitcast<f32>(input[i]); }
fn putu(value: u32) { out[written] = value; written++; }
fn puts(value: i32) { putu(bitcast<u32>(value)); }
fn put(value: f32) { putu(bitcast<u32>(value)); }
fn putb(value: bool) { putu(u32(value)); }
`
)

// Cases reads an archive of shaders. One with a `want` is completed as wgsl/testdata/language.txtar describes.
func Cases(t testing.TB, file string) (cases []Case) {
	archive, err := txtar.ParseFile(file)
	require.NoError(t, err)
	for _, f := range archive.Files {
		c := Case{f.Name, notePattern.ReplaceAllString(string(f.Data), ""), map[string]string{}}
		for _, match := range notePattern.FindAllStringSubmatch(string(f.Data), -1) {
			c.Notes[match[1]] = match[2]
		}
		if c.Notes["want"] != "" && !strings.Contains(c.Text, "@compute") {
			parts := append([]string{""}, strings.Split(c.Text, "---\n")...)
			c.Text = helpers + parts[len(parts)-2] + "@compute @workgroup_size(1) fn main() {\n" + parts[len(parts)-1] + "}\n"
		}
		if c.Notes["want"] != "" && !strings.Contains(c.Text, "> out:") {
			c.Text = bindings + c.Text
		}
		cases = append(cases, c)
	}
	return cases
}
