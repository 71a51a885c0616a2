! With -fopenmp. At each construct that is marked, one thread waits while the other works.
program barriers
    use omp_lib
    implicit none
    integer :: round, i
    real(8), volatile :: sink(0:1) = 1

    do round = 1, 6
        !$omp parallel num_threads(2) ! waits: the master, at the end
        !$omp do ! waits: static
        do i = 0, 1
            if (i == 1) call work()
        end do
        !$omp do
        do i = 0, 1
            sink(i) = 1
        end do
        !$omp end do nowait
        !$omp single ! waits: single
        call work()
        !$omp end single
        !$OMP DO SCHEDULE(DYNAMIC) ! waits: dynamic
        do i = 0, 1
            if (i == 1) call work()
        end do
        !$OMP END DO
        if (omp_get_thread_num() == 1) call work()
        !$omp barrier ! waits: explicit
        if (omp_get_thread_num() == 1) call work()
        !$omp end parallel
    end do
contains
    subroutine work()
        integer :: step
        do step = 1, 4000000
            sink(0) = sink(0) * 0.5d0 + 1
        end do
    end subroutine
end program
