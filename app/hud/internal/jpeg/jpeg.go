// Package jpeg encodes frames several times as fast as image/jpeg, which took most of a frame's time:
// the arithmetic is a kernel for the vector compiler. The header and tables are the standard library's.
package jpeg

import (
	"bytes"
	"context"
	_ "embed"
	"encoding/binary"
	"image"
	"image/jpeg"
	"math"
	"math/bits"
	"slices"

	"github.com/twinsim/twinsim/cpuref/vector"
	"github.com/twinsim/twinsim/internal/source"
	"github.com/twinsim/twinsim/wgsl/model"
	"github.com/twinsim/twinsim/wgsl/program"
)

//go:embed blocks.wgsl
var kernel string

const (
	quality    = 85
	square     = 16
	blockWords = 36
)

// code is a Huffman code word.
type code struct{ bits, length uint32 }

// Encoder is for one goroutine at a time. The zero value is ready.
type Encoder struct {
	size     image.Point
	header   []byte
	program  *program.Program
	instance program.Instance
	// codes are by class (DC, AC) and table (brightness, colour).
	codes [2][2][256]code
}

// Close frees the compiled kernel.
func (e *Encoder) Close() {
	if e.instance != nil {
		e.instance.Close()
	}
	*e = Encoder{}
}

// readHeader takes the segments before the scan from a blank picture, and gives its quantisation scales.
func (e *Encoder) readHeader() (scales []uint32, err error) {
	const frameSize, huffman, scan, quantisation = 0xc0, 0xc4, 0xda, 0xdb
	var blank bytes.Buffer
	if err := jpeg.Encode(&blank, image.NewRGBA(image.Rect(0, 0, square, square)), &jpeg.Options{Quality: quality}); err != nil {
		return nil, err
	}
	for file, at := blank.Bytes(), 2; e.header == nil; {
		marker, body := file[at+1], file[at+4:at+2+int(binary.BigEndian.Uint16(file[at+2:]))]
		switch at += 4 + len(body); marker {
		case frameSize:
			binary.BigEndian.PutUint32(body[1:], uint32(e.size.Y<<16|e.size.X))
		case quantisation:
			for _, quantum := range slices.Concat(body[1:65], body[66:130]) {
				scales = append(scales, math.Float32bits(1/float32(quantum)))
			}
		case huffman:
			e.readCodes(body)
		case scan:
			e.header = file[:at]
		}
	}
	return scales, nil
}

func (e *Encoder) readCodes(body []byte) {
	for len(body) > 0 {
		table, counts, next := &e.codes[body[0]>>4][body[0]&1], body[1:17], uint32(0)
		body = body[17:]
		for i, count := range counts {
			for _, symbol := range body[:count] {
				table[symbol], next = code{next, uint32(i + 1)}, next+1
			}
			body, next = body[count:], next<<1
		}
	}
}

func zigzag() (places []uint32) {
	for diagonal := range 15 {
		for i := max(diagonal-7, 0); i <= min(diagonal, 7); i++ {
			row := []int{diagonal - i, i}[diagonal%2]
			places = append(places, uint32(8*row+diagonal-row))
		}
	}
	return places
}

func (e *Encoder) open(ctx context.Context, size image.Point) error {
	e.Close()
	e.size = size
	scales, err := e.readHeader()
	if err != nil {
		return err
	}
	across := (size.X + square - 1) / square
	squares := across * ((size.Y + square - 1) / square)
	e.program, err = model.Dispatch{
		Source: &source.File{Name: "blocks.wgsl", Text: kernel}, Groups: [3]int{(squares + 7) / 8, 1, 1},
		Overrides: map[string]float64{"squares_across": float64(across), "squares": float64(squares)},
		Words:     map[string]int{"pixels": squares * square * square, "blocks": squares * 6 * blockWords},
	}.Compile()
	if err != nil {
		return err
	}
	e.program.Constants = program.Contents{e.program.Find("places"): zigzag(), e.program.Find("scales"): scales}
	e.instance, err = vector.Device{Threads: max(1, squares>>12)}.Load(ctx, e.program)
	return err
}

// Encode gives a frame as a baseline JPEG.
func (e *Encoder) Encode(ctx context.Context, frame *image.RGBA) (file []byte, err error) {
	if e.instance == nil || e.size != frame.Rect.Size() {
		if err := e.open(ctx, frame.Rect.Size()); err != nil {
			return nil, err
		}
	}
	// The last column and row fill the squares that overhang.
	pixels, width := e.program.Buffers[e.program.Find("pixels")], (e.size.X+square-1)/square*square
	for y, overhang := 0, make([]uint32, width-e.size.X); y < pixels.Words/width; y++ {
		row := program.AsWords(frame.Pix[min(y, e.size.Y-1)*frame.Stride:][:4*e.size.X])
		for x := range overhang {
			overhang[x] = row[len(row)-1]
		}
		_, _ = e.instance.Write(ctx, pixels.Buffer, y*width, row), e.instance.Write(ctx, pixels.Buffer, y*width+len(row), overhang) // memory cannot fail
	}
	if err := e.instance.Run(ctx, program.Batch{Stage: program.Step, Count: 1}); err != nil {
		return nil, err
	}
	err = e.instance.Read(ctx, e.program.Find("blocks"), func(_ int, blocks []uint32) error {
		file = slices.Concat(e.header, bytes.ReplaceAll(e.scan(blocks), []byte{0xff}, []byte{0xff, 0}), []byte{0xff, 0xd9})
		return nil
	})
	return file, err
}

// bitWriter appends bits, the most significant first.
type bitWriter struct {
	bytes []byte
	held  uint64
	count uint32
}

// put writes the code for a run of zeros and the size of a value, and then the value.
func (w *bitWriter) put(codes *[256]code, zeros int, value int32) {
	sign := value >> 31
	size := uint32(bits.Len32(uint32(value ^ sign - sign)))
	c := codes[uint8(zeros<<4)|uint8(size)]
	w.held = (w.held<<(c.length&31)|uint64(c.bits))<<(size&31) | uint64(value+sign)&(1<<(size&31)-1)
	if w.count += c.length + size; w.count >= 32 {
		w.count -= 32
		w.bytes = binary.BigEndian.AppendUint32(w.bytes, uint32(w.held>>(w.count&31)))
	}
}

// scan is the entropy-coded blocks, before 0xff is escaped.
func (e *Encoder) scan(blocks []uint32) []byte {
	w := bitWriter{bytes: make([]byte, 0, len(blocks)/2)}
	var previous [3]int32
	for i := 0; len(blocks) > 0; i, blocks = (i+1)%6, blocks[blockWords:] {
		component, table, pairs := max(i-3, 0), i/4, (*[32]uint32)(blocks)
		mean, last := int32(int16(pairs[0])), 0
		w.put(&e.codes[0][table], 0, mean-previous[component])
		previous[component] = mean
		for present := (uint64(blocks[33])<<32 | uint64(blocks[32])) &^ 1; present != 0; present &= present - 1 {
			k := bits.TrailingZeros64(present)
			for ; k-last > 16; last += 16 {
				w.put(&e.codes[1][table], 15, 0)
			}
			w.put(&e.codes[1][table], k-last-1, int32(int16(pairs[k/2%32]>>(k%2*16))))
			last = k
		}
		if last < 63 {
			w.put(&e.codes[1][table], 0, 0)
		}
	}
	padded := binary.BigEndian.AppendUint32(w.bytes, uint32((w.held+1)<<(32-w.count)-1))
	return padded[:len(w.bytes)+int(w.count+7)/8]
}
