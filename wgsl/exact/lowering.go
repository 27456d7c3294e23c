// Package exact prints IR as a small, explicit subset of WGSL that obeys the arithmetic contract
// whatever liberties a driver takes.
package exact

import (
	"embed"
	"regexp"
	"strings"
	"sync"
)

// Lowering is one way of making a driver's arithmetic exact.
type Lowering struct {
	Name string
	// Flush is set when subnormals are flushed in code, because the device keeps them.
	Flush bool
	// files define the helpers; a later definition replaces an earlier one.
	files []string
}

// Ladder runs from the fastest lowering to the strongest. A device gets the first that passes parity.
var Ladder = []Lowering{
	{Name: "fused", files: []string{"common", "fma", "fused"}},
	{Name: "fma", files: []string{"common", "fma"}},
	{Name: "fma+flush", Flush: true, files: []string{"common", "fma", "flush"}},
	{Name: "xor+flush", Flush: true, files: []string{"common", "xor", "flush"}},
}

// Inexact leaves float arithmetic to the driver.
var Inexact = Lowering{Name: "inexact", files: []string{"common", "inexact"}}

//go:embed helpers/*.wgsl
var helperFiles embed.FS

var (
	definitionPattern = regexp.MustCompile(`(?ms)^fn (\w+)\((?:[^\n]*\}$|.*?^\}$)`)
	callPattern       = regexp.MustCompile(`\w+\(`)
	helperCache       sync.Map
)

// helpers gives the text of each helper function by name.
func (l Lowering) helpers() map[string]string {
	if cached, ok := helperCache.Load(l.Name); ok {
		return cached.(map[string]string)
	}
	helpers := map[string]string{}
	for _, file := range l.files {
		text, _ := helperFiles.ReadFile("helpers/" + file + ".wgsl")
		for _, match := range definitionPattern.FindAllStringSubmatch(string(text), -1) {
			helpers[match[1]] = match[0]
		}
	}
	helperCache.Store(l.Name, helpers)
	return helpers
}

// define returns the named helpers and those that they call.
func (l Lowering) define(names []string) string {
	var text strings.Builder
	helpers, defined := l.helpers(), map[string]bool{}
	for i := 0; i < len(names); i++ {
		if definition := helpers[names[i]]; definition != "" && !defined[names[i]] {
			defined[names[i]] = true
			text.WriteString(definition + "\n")
			for _, call := range callPattern.FindAllString(definition, -1) {
				names = append(names, strings.TrimSuffix(call, "("))
			}
		}
	}
	return text.String()
}
