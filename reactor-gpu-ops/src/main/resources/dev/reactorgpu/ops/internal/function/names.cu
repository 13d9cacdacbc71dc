// English names, each padded to NAME_SIZE bytes. Months count from 1, and so do days from Monday.
namespace calendar {

const int NAME_SIZE = 9;

HELPER const char* month_names() {
    return "January  February March    April    May      June     July     August   SeptemberOctober  November December ";
}

HELPER const char* day_names() { return "Monday   Tuesday  WednesdayThursday Friday   Saturday Sunday   "; }

HELPER Text name_of(const char* names, int number, bool in_full) {
    Text name{(const u8*) names + NAME_SIZE * (number - 1), 3};
    while (in_full && name.size < NAME_SIZE && name.bytes[name.size] != ' ') name.size++;
    return name;
}

}
