#include "analysis/readers/tau.h"

void tau_read_xml(struct run *run, const text_list *paths)
{
    APPEND(run->damage, format_text("%s is XML, and this prof was built without Expat; install "
                                    "that, and run ./configure and make again.",
                                    paths->items[0]));
}
