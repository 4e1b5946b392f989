cdef extern from *:
    """
    #define OWN_FRAME __attribute__((noinline))
    static OWN_FRAME double add_up(long count) {
      volatile double total = 0;
      for (long i = 0; i < count; i++) total += i;
      return total;
    }
    """
    double add_up(long count)


cdef double measure(long count) noexcept:
    return add_up(count) + 1


cdef class Circle:
    def sum_area(self, count):
        return measure(count)


def for_each(function, items):
    return [function(item) for item in items]
