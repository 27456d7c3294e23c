package bench

import (
	"encoding/json"
	"fmt"
	"io"
	"math"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/twinsim/twinsim/internal/safefile"
	"github.com/twinsim/twinsim/sim"
)

// Report is all that was measured.
type Report []Table

// Table is one part on one backend.
type Table struct {
	Backend string  `json:"backend"`
	Part    string  `json:"part"`
	Machine string  `json:"machine"`
	Rows    []Row   `json:"rows"`
	Curves  *Curves `json:"curves,omitempty"`
}

// Row is a figure of ours, perhaps beside another.
type Row struct {
	Work   string `json:"work"`
	Unit   string `json:"unit"`
	Ours   Figure `json:"ours"`
	Peer   string `json:"peer,omitempty"`
	Theirs Figure `json:"theirs,omitzero"`
	// Ratio is how many times as good ours is, and Goal the least that it should be.
	Ratio float64 `json:"ratio,omitempty"`
	Goal  float64 `json:"goal,omitempty"`
}

// ReadReport reads a report that was printed as JSON.
func ReadReport(name string) (report Report, err error) {
	text, err := os.ReadFile(name)
	if err != nil {
		return nil, err
	}
	if text, _, err = transform.Bytes(unicode.BOMOverride(transform.Nop), text); err == nil {
		err = json.Unmarshal(text, &report)
	}
	if err != nil {
		return nil, fmt.Errorf("%s is not what `twinsim bench --json` prints: %w", name, err)
	}
	for _, t := range report {
		if !slices.Contains(Parts(), t.Part) || t.Backend != sim.CPU && t.Backend != sim.GPU {
			return nil, fmt.Errorf("%s: there is no part %q on a backend %q", name, t.Part, t.Backend)
		}
	}
	return report, nil
}

func (s *session) record(work string, u unit, ours Figure) {
	s.add(Row{Work: work, Unit: u.name, Ours: u.of(ours)})
}

func (s *session) compare(work string, u unit, ours Figure, peer string, theirs Figure, goal float64) {
	s.add(Row{work, u.name, u.of(ours), peer, u.of(theirs), theirs.Median / ours.Median, goal})
}

func (s *session) add(row Row) {
	s.table.Rows = append(s.table.Rows, row)
	fmt.Fprintln(s.Log, row)
}

func threeDigits(x float64) string {
	return strconv.FormatFloat(x, 'f', min(max(2-int(math.Floor(math.Log10(math.Abs(x)))), 0), 6), 64)
}

func (f Figure) String() string {
	if f.Low == f.High {
		return threeDigits(f.Median)
	}
	return fmt.Sprintf("%s ±%.0f%%", threeDigits(f.Median), 50*(f.High-f.Low)/f.Median)
}

func (r Row) String() string {
	cells := []string{r.Work, r.Unit, r.Ours.String(), r.Peer, "", "", ""}
	if r.Peer != "" {
		cells[4], cells[5] = r.Theirs.String(), threeDigits(r.Ratio)
	}
	if r.Goal > 0 {
		cells[6] = humanGoal(r.Goal) + map[bool]string{true: ", **short**"}[r.Ratio < r.Goal]
	}
	return "| " + strings.Join(cells, " | ") + " |"
}

func humanGoal(goal float64) string {
	return strconv.FormatFloat(math.Round(100*goal)/100, 'f', -1, 64)
}

func (t Table) String() string {
	var text strings.Builder
	fmt.Fprintf(&text, "| %s | Unit | twinsim | Beside | Its figure | Ratio | Goal |\n|---|---|---|---|---|---|---|\n", t.Machine)
	for _, row := range t.Rows {
		fmt.Fprintln(&text, row)
	}
	return text.String()
}

// WriteTables prints the report as Markdown.
func (r Report) WriteTables(w io.Writer) (err error) {
	for i := 0; i < len(r) && err == nil; i++ {
		_, err = fmt.Fprintf(w, "## %s, %s\n\n%v\n", r[i].Part, r[i].Backend, r[i])
	}
	return err
}

// WritePage puts each table in its place in a Markdown page, or else at the end. Plots go in a folder of the page's name.
func (r Report) WritePage(name string) error {
	old, err := os.ReadFile(name)
	if err != nil && !os.IsNotExist(err) {
		return err
	}
	page, folder := string(old), strings.TrimSuffix(name, filepath.Ext(name))
	for _, t := range r {
		block := fmt.Sprintf("<!-- bench %s %s -->\n%v", t.Part, t.Backend, t)
		if picture := t.plot(); picture != nil {
			file := fmt.Sprintf("%s-%s.svg", t.Part, t.Backend)
			if err := savePlot(picture, filepath.Join(folder, file)); err != nil {
				return err
			}
			block += fmt.Sprintf("\n![%s](%s/%s)\n", picture.Title.Text, filepath.Base(folder), file)
		}
		block += "<!-- end -->"
		if place := regexp.MustCompile(fmt.Sprintf(`(?s)<!-- bench %s %s -->.*?<!-- end -->`, t.Part, t.Backend)); place.MatchString(page) {
			page = place.ReplaceAllLiteralString(page, block)
		} else {
			page += fmt.Sprintf("\n## %s, %s\n\n%s\n", t.Part, t.Backend, block)
		}
	}
	return safefile.Write(name, func(w io.Writer) error {
		_, err := io.WriteString(w, page)
		return err
	})
}
