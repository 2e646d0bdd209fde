// Lines and dots with round ends, over the shaded picture.
#include "protocol/picture/canvas.h"

// A line that lies on a surface is taken to be this many of its own widths in front of it.
#define LINE_LIFT 2.0

// Shortens a segment to where `from + (to - from) t` has a `height` of zero or more. False if nothing is
// left.
static bool segment_clip(Xyz *from, Xyz *to, double from_height, double to_height) {
    if (from_height < 0 && to_height < 0) {
        return false;
    }
    if (from_height < 0 || to_height < 0) {
        *(from_height < 0 ? from : to) = xyz_mix(*from, *to, from_height / (from_height - to_height));
    }
    return true;
}

uint64_t canvas_ink(Canvas *canvas, Xyz from, Xyz to, const Stroke *style) {
    const Lens *lens = &canvas->lens;
    double radius = style->width * canvas->pen / 2, reach = radius + 0.5;
    double lift = 1 + 2 * LINE_LIFT * radius / lens->zoom;
    Xyz span = xyz_sub(to, from);
    double length_squared = span.x * span.x + span.y * span.y;
    int first_row = (int)within(lesser(from.y, to.y) - reach, 0, lens->height);
    int end_row = (int)within(greater(from.y, to.y) + reach + 1, 0, lens->height);
    uint64_t effort = 0;
    for (int row = first_row; row < end_row; row++) {
        // Only the part of the segment within reach of this row can cover it.
        double down = row + 0.5 - from.y;
        double a = from.x + span.x * (span.y == 0 ? 0 : within((down - reach) / span.y, 0, 1));
        double b = from.x + span.x * (span.y == 0 ? 1 : within((down + reach) / span.y, 0, 1));
        int first = (int)within(lesser(a, b) - reach, 0, lens->width);
        int end = (int)within(greater(a, b) + reach + 1, 0, lens->width);
        effort += 1 + end - first;
        for (int column = first; column < end; column++) {
            double right = column + 0.5 - from.x;
            double share = within((right * span.x + down * span.y) / length_squared, 0, 1);
            double off = xyz_length((Xyz){right - share * span.x, down - share * span.y, 0});
            Sample *sample = canvas_sample(canvas, column, row);
            double shown = (from.z + share * span.z) * lift >= sample->nearness ? 1 : style->through;
            sample_blend(sample, style->paint.color,
                         within(reach - off, 0, 1) * shown * style->paint.opacity);
        }
    }
    return effort;
}

uint64_t canvas_stroke(Canvas *canvas, const Stroke *stroke) {
    const Lens *lens = &canvas->lens;
    Xyz from = basis_in(&lens->axes, xyz_sub(stroke->from, lens->eye));
    Xyz to = basis_in(&lens->axes, xyz_sub(stroke->to, lens->eye));
    if (!segment_clip(&from, &to, from.z - lens->near, to.z - lens->near)) {
        return 0;
    }
    return canvas_ink(canvas, lens_show(lens, from), lens_show(lens, to), stroke);
}
