package jpeg

import (
	"bytes"
	"image"
	"image/jpeg"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// picture has smooth parts, hard edges and noise.
func picture(width, height int) *image.RGBA {
	frame, random := image.NewRGBA(image.Rect(0, 0, width, height)), rand.New(rand.NewPCG(1, 2))
	for i := range frame.Pix {
		x, y := i/4%width, i/4/width
		frame.Pix[i] = []uint8{uint8(128 + 127*math.Sin(float64(x*(1+i%4)+y)/9)), uint8((x + y) % 2 * 255), uint8(random.Uint32()), 0, 255}[(x/24+y/20)%5] | uint8(i%4/3*255)
	}
	return frame
}

func loss(t *testing.T, frame *image.RGBA, file []byte) (squares float64) {
	decoded, err := jpeg.Decode(bytes.NewReader(file))
	require.NoError(t, err)
	require.Equal(t, frame.Rect, decoded.Bounds())
	for i := 0; i < len(frame.Pix); i += 4 {
		r, g, b, _ := decoded.At(i/4%frame.Rect.Dx(), i/4/frame.Rect.Dx()).RGBA()
		for channel, value := range []uint32{r, g, b} {
			squares += math.Pow(float64(value>>8)-float64(frame.Pix[i+channel]), 2)
		}
	}
	return squares
}

func TestItLosesWhatTheStandardEncoderLoses(t *testing.T) {
	var e Encoder
	defer e.Close()
	for _, size := range [][2]int{{16, 16}, {131, 77}, {320, 203}, {17, 300}} {
		frame, standard := picture(size[0], size[1]), new(bytes.Buffer)
		require.NoError(t, jpeg.Encode(standard, frame, &jpeg.Options{Quality: quality}))
		file, err := e.Encode(t.Context(), frame)
		require.NoError(t, err)
		assert.Less(t, loss(t, frame, file), 1.05*loss(t, frame, standard.Bytes()), size)
		assert.InEpsilon(t, standard.Len(), len(file), 0.03, size)
	}
}

func BenchmarkEncode(b *testing.B) {
	var e Encoder
	defer e.Close()
	for frame := picture(1280, 720); b.Loop(); {
		_, err := e.Encode(b.Context(), frame)
		require.NoError(b, err)
	}
}
