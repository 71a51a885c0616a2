! Truth, with two OpenMP threads: the worker spends 75% of its time for `large` and 25% for `small`, in `work`.
module phases
    real(8), volatile :: sink
contains
    subroutine work(amount)
        integer :: amount, i
        do i = 1, amount
            sink = sqrt(sink + i)
        end do
    end subroutine

    subroutine large()
        !$omp parallel do num_threads(2) schedule(static, 1)
        do i = 0, 1
            call work(i * 3000000)
        end do
    end subroutine

    subroutine small()
        !$omp parallel do num_threads(2) schedule(static, 1)
        do i = 0, 1
            call work(i * 1000000)
        end do
    end subroutine
end module

program regions
    use phases
    integer :: round
    do round = 1, 25
        call large()
        call small()
    end do
end program
