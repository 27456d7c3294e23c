package app

import (
	"bytes"
	"image"
	"image/color"
	"image/gif"
	"io"

	"github.com/soniakeys/quant/median"
)

// paletted gives a frame 256 colours of its own.
func paletted(frame *image.RGBA) *image.Paletted {
	const samples = 1 << 13
	pixels := len(frame.Pix) / 4
	sample := image.NewRGBA(image.Rect(0, 0, samples, 1))
	for i := range samples {
		copy(sample.Pix[4*i:4*i+4], frame.Pix[4*(uint64(i)*2654435761%uint64(pixels)):])
	}
	// The corners of the colour cube serve whatever is too rare to be sampled.
	palette := median.Quantizer(248).Palette(sample).ColorPalette()
	for corner := range uint8(8) {
		palette = append(palette, color.RGBA{corner & 1 * 255, corner >> 1 & 1 * 255, corner >> 2 * 255, 255})
	}
	picture, nearest := image.NewPaletted(frame.Rect, palette), make([]uint16, 1<<18)
	for i := range pixels {
		r, g, b := frame.Pix[4*i], frame.Pix[4*i+1], frame.Pix[4*i+2]
		known := &nearest[int(r>>2)<<12|int(g>>2)<<6|int(b>>2)]
		if *known == 0 {
			*known = 1 + uint16(palette.Index(color.RGBA{r, g, b, 255}))
		}
		picture.Pix[i] = uint8(*known - 1)
	}
	return picture
}

// encodeGIF writes frame after frame, where package gif would hold them all: each is encoded as a file, and the files are spliced.
func encodeGIF(w io.Writer, frame *image.RGBA, rest <-chan *image.RGBA) error {
	const headerBytes, loopForever, trailer = 13, "\x21\xff\x0bNETSCAPE2.0\x03\x01\x00\x00\x00", ";"
	for number, more := 0, true; more; frame, more = <-rest {
		var file bytes.Buffer
		hundredths := (number+1)*100/FramesPerSecond - number*100/FramesPerSecond
		size := image.Config{Width: frame.Rect.Dx(), Height: frame.Rect.Dy()}
		if err := gif.EncodeAll(&file, &gif.GIF{Image: []*image.Paletted{paletted(frame)}, Delay: []int{hundredths}, Config: size}); err != nil {
			return err
		}
		blocks := string(file.Bytes()[headerBytes : file.Len()-len(trailer)])
		if number++; number == 1 {
			blocks = string(file.Bytes()[:headerBytes]) + loopForever + blocks
		}
		if _, err := io.WriteString(w, blocks); err != nil {
			return err
		}
	}
	_, err := io.WriteString(w, trailer)
	return err
}
