package data

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
)

var (
	numberLike = regexp.MustCompile(`(?i)^[-+−(]?([.,]?\d[\d.,]*(e[-+]?\d+)?\)?|nan|inf|infinity)$`)
	// thousands could be a decimal fraction, or a whole number with its digits grouped.
	thousands = regexp.MustCompile(`^[-+]?[1-9]\d{0,2}[.,]\d{3}$`)
)

// decimalMarks follows how a file writes fractions. A comma may be the mark, but digits are never grouped.
type decimalMarks struct {
	// certain and doubtful hold an example for the point and for the comma.
	certain, doubtful [2]string
}

func (d *decimalMarks) parse(cell string, separator rune) (float64, error) {
	text := strings.Replace(cell, "−", "-", 1)
	x, err := strconv.ParseFloat(strings.Replace(text, ",", ".", 1), 64)
	if err != nil || strings.ContainsAny(text, "xX_") {
		return 0, fmt.Errorf("%q is not a plain number", cell)
	}
	for mark, symbol := range []string{".", ","} {
		switch {
		case d.certain[mark] != "" || !strings.Contains(text, symbol):
		case thousands.MatchString(text) && (symbol == "," || separator == ';'):
			d.doubtful[mark] = cell
		default:
			d.certain[mark] = cell
		}
	}
	if point, comma := d.certain[0]+d.doubtful[0], d.certain[1]+d.doubtful[1]; point != "" && comma != "" {
		return 0, fmt.Errorf("%q is in a file that uses both points and commas in numbers; save it without grouping digits", cell)
	}
	return x, nil
}

func (d *decimalMarks) ambiguity() error {
	for mark, cell := range d.doubtful {
		if cell != "" && d.certain[mark] == "" {
			return fmt.Errorf("%q may be a fraction or thousands; save it with commas between columns, and without grouping digits", cell)
		}
	}
	return nil
}
