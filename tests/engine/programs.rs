//! Rule programs: phases, match orders, limits and loops.
