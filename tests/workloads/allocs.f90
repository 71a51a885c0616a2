! Truth: churn allocates 100 arrays of 8000 bytes, and frees them.
program allocs
  integer :: i
  do i = 1, 100
    call churn(1000)
  end do
end program

subroutine churn(n)
  integer :: n
  real(8), allocatable :: grid(:)
  allocate(grid(n))
  grid = 1
end subroutine
