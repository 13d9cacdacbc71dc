// Dates and times in ISO 8601's extended form, for one thread. IsoMoment is the host's.
enum Form { DATE_FORM, TIME_FORM, LOCAL_FORM, OFFSET_FORM };

struct Moment {
    const u8 *at, *end;
    bool valid = true;
    Form form = DATE_FORM;
    i64 seconds = 0;
    int nanos = 0;

    __device__ Moment(const u8* text, int size) : at(text), end(text + size) {
        if (size > 2 && text[2] == ':') {
            time(TIME_FORM);
        } else {
            date();
            if (take('T') || take(' ')) {
                time(LOCAL_FORM);
                if (at < end) offset();
            }
        }
        valid &= at == end;
    }

    __device__ bool take(u8 symbol) {
        bool found = at < end && *at == symbol;
        at += found;
        return found;
    }

    __device__ bool at_digit() const { return at < end && numerals::is_digit(*at); }

    __device__ int number(int digits, int most) {
        int value = 0;
        for (; digits > 0 && at_digit(); digits--) value = value * 10 + *at++ - '0';
        valid &= digits == 0 && value <= most;
        return value;
    }

    __device__ int number_after(u8 separator, int most) {
        valid &= take(separator);
        return number(2, most);
    }

    __device__ void date() {
        int year = number(4, 9999), month = number_after('-', 12), day = number_after('-', 31);
        bool leap = year % 4 == 0 && (year % 100 != 0 || year % 400 == 0);
        valid &= month > 0 && day > 0 && day <= (month == 2 ? 28 + leap : 30 + ((month + month / 8) & 1));
        // Years that begin in March end with their leap day. 400 more keep them positive.
        int years = year + 400 - (month < 3), months = (month + 9) % 12;
        seconds = 86400LL * (365 * years + years / 4 - years / 100 + years / 400 + (153 * months + 2) / 5 + day - 865566);
    }

    __device__ void time(Form found) {
        form = found;
        seconds += 3600 * number(2, 23);
        seconds += 60 * number_after(':', 59);
        if (!take(':')) return;
        seconds += number(2, 59);
        if (!take('.')) return;
        int unit = 1000000000;
        do {
            unit /= 10;
            nanos += unit * number(1, unit == 0 ? 0 : 9);
        } while (at_digit());
    }

    __device__ void offset() {
        form = OFFSET_FORM;
        if (take('Z')) return;
        int sign = take('-') ? -1 : 1;
        valid &= sign < 0 || take('+');
        seconds -= sign * 3600 * number(2, 23);
        if (take(':') || at < end) seconds -= sign * 60 * number(2, 59);
    }

    // Counts units of 10^-scale seconds. It fails if they are too coarse, or too many.
    __device__ bool in_units(int scale, i64& value) const {
        int per_second = 1;
        for (int i = 0; i < scale; i++) per_second *= 10;
        int unit = 1000000000 / per_second;
        if (nanos % unit != 0 || (scale == 9 && (seconds < 0 ? -seconds : seconds) >= 9223372036LL)) return false;
        value = seconds * per_second + nanos / unit;
        return true;
    }
};
